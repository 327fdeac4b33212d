package com.example.consumer;

import java.time.Duration;

import org.awaitility.Awaitility;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Fills an executor, checks what can be seen of that, and exits with 0 if all is well.
 */
@SpringBootApplication
public class ConsumerApplication {

	public static void main(String[] args) {
		ConfigurableApplicationContext context = SpringApplication.run(ConsumerApplication.class, args);
		try (context) {
			assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
			Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
			context.getBean(Overload.class).run(context.getBeansOfType(Check.class).values());
		}
		catch (Throwable ex) {
			ex.printStackTrace();
			System.exit(1);
		}
	}

}
