package io.github.backpressure.docs;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.Queues;
import io.github.backpressure.async.TaskLoad;
import io.github.backpressure.async.TaskPriority;
import io.github.backpressure.autoconfigure.BackpressureExecutorCustomizer;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

import static org.assertj.core.api.Assertions.assertThat;

class ConfigurationExamplesTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final ApplicationContextRunner runner = this.app.with("executors.reports.type=resource-constraining");

	@Test
	void declaredLoad() {
		this.runner.withBean(Uploads.class)
			.run((context) -> assertThat(context.getBean(Uploads.class).importUpload(new byte[3]).get()).isEqualTo(3));
	}

	@Test
	void threadFactory() {
		this.runner.withUserConfiguration(Threads.class)
			.run((context) -> assertThat(context.getBean("reports", ExecutorService.class)
				.submit(() -> Thread.currentThread().getName())
				.get()).isEqualTo("app-reports-1"));
	}

	@Test
	void reconfiguration() {
		this.runner.run((context) -> {
			Queues queues = context.getBean(Queues.class);
			queues.find("reports")
				.orElseThrow()
				.reconfigure((settings) -> settings.maxConcurrency(4).threshold("cpu", 0.5));
			assertThat(queues.all().get(0).settings().thresholds()).containsEntry("cpu", 0.5);
		});
	}

	static class Uploads {

		@Async("reports")
		@TaskLoad(cpu = "1", heap = "#upload.length * 4", resources = @TaskLoad.Resource(name = "db", load = "5%"))
		@TaskPriority(10)
		public CompletableFuture<Integer> importUpload(byte[] upload) {
			return CompletableFuture.completedFuture(parse(upload));
		}

		private int parse(byte[] upload) {
			return upload.length;
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Threads {

		@Bean
		BackpressureExecutorCustomizer threadNames() {
			return (name, builder) -> builder.threadFactory(new CustomizableThreadFactory("app-" + name + "-"));
		}

	}

}
