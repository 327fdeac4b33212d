package io.github.backpressure.docs;

import java.nio.file.Path;

import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.replay.RealRecording;
import io.github.backpressure.replay.Replay;
import io.github.backpressure.replay.ReplayReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

/** The example of {@code docs/replay.md}. */
class ReplayExamplesTests {

	@Test
	void replayRunsEveryRecordedTask(@TempDir Path directory) throws Exception {
		Path recording = RealRecording.write(directory.resolve("app.jfr"), "reports");

		ReplayReport report = Replay.of(recording)
			.queue("reports")
			.strategy("reactive", ConstraintStrategies.reactive())
			.threshold("cpu", 0.8)
			.run();
		double gain = report.replayed().throughput() / report.recorded().throughput();

		assertThat(gain).isPositive();
		assertThat(report.replayed().tasks()).isEqualTo(report.recorded().tasks());
	}

}
