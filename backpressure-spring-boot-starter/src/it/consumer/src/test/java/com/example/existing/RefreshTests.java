package com.example.existing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class RefreshTests {

	@TempDir
	Path directory;

	@Test
	void refreshAppliesAllChangesOrNone(CapturedOutput output) throws IOException {
		Path file = write("mail.capacity=50");
		try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Refreshing.class)
			.web(WebApplicationType.NONE)
			.run("--spring.config.additional-location=" + file.toUri())) {
			ManagedQueue mail = context.getBean(Queues.class).find("mail").orElseThrow();
			assertThat(mail.settings().capacity()).isEqualTo(50);
			write("mail.capacity=200", "mail.max-concurrency=100");
			context.getBean(ContextRefresher.class).refresh();
			assertThat(mail.settings()).extracting("capacity", "maxConcurrency").containsExactly(200, 100);
			for (String bad : List.of("reports.order=priority", "reports.capacity=lots")) {
				write("mail.capacity=70", bad);
				context.getBean(ContextRefresher.class).refresh();
				assertThat(mail.settings().capacity()).isEqualTo(200);
			}
			assertThat(output).contains("of executor 'reports' cannot be changed", "but is 'lots'");
		}
	}

	private Path write(String... properties) throws IOException {
		return Files.write(this.directory.resolve("live.properties"),
				Stream.of(properties).map("backpressure.executors."::concat).toList());
	}

	@ImportAutoConfiguration({ BackpressureAutoConfiguration.class, RefreshAutoConfiguration.class,
			ConfigurationPropertiesRebinderAutoConfiguration.class })
	static class Refreshing {

	}

}
