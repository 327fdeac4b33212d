package io.github.backpressure.constraint;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.internal.gate.LearnedState;
import io.github.backpressure.internal.gate.LearnedState.Cost;
import io.github.backpressure.internal.gate.LearnedState.Scaling;
import io.github.backpressure.internal.heap.Allocation;
import io.github.backpressure.internal.heap.Peak;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class LearningFileTests {

	private static final LearnedState STATE = new LearnedState(
			List.of(new Cost("reports", "com.example.Größe#render(int, String)", 40e6, 12e6,
					new Allocation(33_554_432, new Peak(33_554_432, 33_554_432, 0), 0.5), 0)),
			List.of(new Scaling("db", 1.5, 4)));

	private static final LearnedState NOTHING = new LearnedState(List.of(), List.of());

	@TempDir
	Path directory;

	private Path file;

	@BeforeEach
	void chooseFile() {
		this.file = this.directory.resolve("learned.properties");
	}

	@Test
	void theWindowOutlivesARestart() {
		Cost cost = STATE.costs().get(0);
		LearnedState wide = new LearnedState(
				List.of(new Cost(cost.queue(), cost.kind(), cost.wallNanos(), cost.cpuNanos(), cost.allocation(), 67)),
				List.of());
		Admission admission = newAdmission();
		admission.gates.restore(wide);
		LearningFile.open(this.file, admission).close();
		assertThat(read(this.file)).isEqualTo(wide);
	}

	private static Admission newAdmission() {
		return Admission.builder(ResourceSampler.builder().build()).tracker(TaskTracker.create()).build();
	}

	private static String versionOne() throws IOException {
		try (InputStream in = LearningFileTests.class.getResourceAsStream("learning-v1.properties")) {
			return new String(in.readAllBytes(), StandardCharsets.UTF_8);
		}
	}

	private LearnedState read(String text) throws IOException {
		Files.writeString(this.file, text);
		return read(this.file);
	}

	private static LearnedState read(Path file) {
		Admission admission = newAdmission();
		LearningFile.open(file, admission).close();
		return admission.gates.learned();
	}

	@Test
	void whatIsLearnedSurvivesARestart() {
		Path nested = this.directory.resolve("var/state/learned.properties");
		Admission admission = newAdmission();
		LearningFile learning = LearningFile.open(nested, admission);
		admission.gates.restore(STATE);
		admission.gates.restore(new LearnedState(
				List.of(new Cost("reports", "Reports$$Lambda/0x01", 1, 1, STATE.costs().get(0).allocation(), 0)),
				List.of()));
		learning.close();
		assertThat(read(nested)).isEqualTo(STATE);
	}

	@Test
	void theFileIsWrittenAtIntervalsToo() throws IOException {
		Admission admission = newAdmission();
		try (LearningFile unused = LearningFile.open(this.file, admission, Duration.ofMillis(1))) {
			admission.gates.restore(STATE);
			eventually(() -> assertThat(this.file).content().contains("resource.0.name=db"));
		}
		try (Stream<Path> files = Files.list(this.directory)) {
			assertThat(files).containsExactly(this.file);
		}
	}

	@Test
	void aFileOfVersionOneOpensWholeHoweverItWasSaved() throws IOException {
		assertThat(read(versionOne())).isEqualTo(STATE);
		assertThat(read("\uFEFF" + versionOne().replace("\n", " \r\n\r\n"))).isEqualTo(STATE);
	}

	@Test
	void aFileCutOffAnywhereIsWholeOrIgnored() throws IOException {
		String whole = versionOne().stripTrailing();
		for (int length = 0; length < whole.length(); length += 7) {
			assertThat(read(whole.substring(0, length))).as("cut at %d", length).isEqualTo(NOTHING);
		}
	}

	@Test
	void aDamagedFileMeansAFreshStartAndIsReplaced() throws IOException {
		assertThat(read(versionOne().replace("33554432", "3554432"))).isEqualTo(NOTHING);
		assertThat(this.file).content().contains("format=1").doesNotContain("3554432");
	}

	@Test
	void aNewerVersionsFileIsLeftUntouched() throws IOException {
		String newer = versionOne().replace("format=1", "format=2");
		assertThat(read(newer)).isEqualTo(NOTHING);
		assertThat(this.file).hasContent(newer);
	}

	@Test
	void aFileThatCannotBeWrittenStopsNothing() throws IOException {
		Files.writeString(this.file, "in the way");
		assertThat(read(this.file.resolve("below"))).isEqualTo(NOTHING);
		assertThat(this.file).hasContent("in the way");
	}

}
