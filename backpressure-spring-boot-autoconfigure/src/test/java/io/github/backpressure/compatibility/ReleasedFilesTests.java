package io.github.backpressure.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

import io.github.backpressure.KindSnapshot;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.LearningFile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.replay.Replay;
import io.github.backpressure.replay.ReplayReport;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Opens files that each release wrote, which must never be written anew. Its queue
 * {@code reports} ran eight tasks each of three kinds: one that waits, one that computes,
 * and one that allocates 8 MB after a wait. One more task was cancelled in the queue.
 */
class ReleasedFilesTests {

	private static final String EXPORT = "com.example.Gr\u00f6\u00dfe#export";

	@TempDir
	Path directory;

	@ParameterizedTest
	@ValueSource(strings = { "0.1.0", "0.2.0" })
	void flightRecordingIsReplayedWhole(String release) throws IOException {
		ReplayReport report = Replay.of(copy("recording-" + release + ".jfr")).queue("reports").run();
		assertThat(report.recorded().tasks()).isEqualTo(24);
		assertThat(report.recorded().strategy()).isEqualTo("predictive");
		assertThat(report.recorded().thresholds()).containsEntry("db", 0.6).containsKeys("cpu", "heap");
		assertThat(report.replayed().tasks()).isEqualTo(24);
		assertThat(report.notes()).anyMatch((note) -> note.contains("1 cancelled"));
	}

	@ParameterizedTest
	@CsvSource({ "0.1.0, 130779058", "0.2.0, 102213346" })
	void learningFileTeachesAQueueItsKinds(String release, long runNanos) throws IOException {
		try (ResourceSampler sampler = ResourceSampler.builder().build()) {
			Admission admission = Admission.builder(sampler).tracker(TaskTracker.create()).build();
			LearningFile.open(copy("learning-" + release + ".properties"), admission).close();
			try (BackpressureExecutor executor = BackpressureExecutor.builder("reports")
				.settings(QueueSettings.resourceConstraining().build())
				.admission(admission)
				.build()) {
				Map<String, KindSnapshot> kinds = executor.queue().snapshot().admission().kinds();
				assertThat(kinds).containsOnlyKeys(EXPORT, "com.example.Mail#send", "com.example.Thumbnails#scale");
				assertThat(kinds.get(EXPORT).runTime()).isEqualTo(Duration.ofNanos(runNanos));
				assertThat(kinds.get(EXPORT).heapBytes()).isGreaterThanOrEqualTo(8 << 20);
			}
		}
	}

	private Path copy(String name) throws IOException {
		try (InputStream in = ReleasedFilesTests.class.getResourceAsStream(name)) {
			Path file = this.directory.resolve(name);
			Files.copy(in, file);
			return file;
		}
	}

}
