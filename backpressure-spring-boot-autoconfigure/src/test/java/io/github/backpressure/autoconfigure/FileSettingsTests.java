package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;

import io.github.backpressure.Queues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class FileSettingsTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@TempDir
	Path directory;

	@Test
	void whatWasLearnedUpToTheEndOfTheDrainSurvivesARestart() {
		ApplicationContextRunner runner = this.app.with("executors.work.type=resource-constraining",
				"learning.file=" + this.directory.resolve("var/learned.properties"));
		runner.run((context) -> {
			assertThat(kinds(context)).isEmpty();
			context.getBean("work", ExecutorService.class).submit(new HeldJob(this.app));
		});
		runner.run((context) -> assertThat(kinds(context)).singleElement().asString().contains("HeldJob"));
	}

	private static Set<String> kinds(ApplicationContext context) {
		return TestApplication.queue(context, "work").snapshot().admission().kinds().keySet();
	}

	@Test
	void withoutAQueueNoLearningFileIsWritten() {
		this.app.with("learning.file=" + this.directory.resolve("learned.properties"))
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.directory).isEmptyDirectory();
	}

	@ParameterizedTest
	@CsvSource({ "2h, 0.4", "30m, NaN" })
	void maxAgeDecidesWhetherAnOldFileCounts(String maxAge, double load) throws IOException {
		Path file = Files.writeString(this.directory.resolve("load.properties"), "db = 0.4");
		Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
		this.app.with("executors.work=", "monitors.files=" + file, "monitors.file-max-age=" + maxAge)
			.run((context) -> await().untilAsserted(
					() -> assertThat(context.getBean(Queues.class).resources().getOrDefault("db", Double.NaN))
						.isEqualByComparingTo(load)));
	}

	@Test
	void withoutAGracePeriodALostFileIsUnavailableAtTheNextRead() throws IOException {
		Path file = Files.writeString(this.directory.resolve("load.properties"), "db = 0.4");
		this.app.with("executors.work=", "monitors.files=" + file, "monitors.file-grace-period=0").run((context) -> {
			Queues queues = context.getBean(Queues.class);
			await().untilAsserted(() -> assertThat(queues.resources()).containsEntry("db", 0.4));
			Files.delete(file);
			await().atMost(Duration.ofSeconds(9)).until(() -> queues.resources().get("db").isNaN());
		});
	}

	/** Not a lambda, whose name would not outlive the JVM. */
	private record HeldJob(TestApplication app) implements Callable<String> {

		@Override
		public String call() throws InterruptedException {
			return this.app.hold();
		}

	}

}
