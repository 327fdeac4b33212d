package io.github.backpressure.replay;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import javax.xml.parsers.DocumentBuilderFactory;

import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.StrategyContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.withinPercentage;

/** From a real executor, through the JDK's recorder, to the report and the plot. */
class ReplayCommandTests {

	private static final String QUEUE = "R&D <b>\u001b";

	@TempDir
	static Path directory;

	private static Path file;

	private final ByteArrayOutputStream output = new ByteArrayOutputStream();

	@BeforeAll
	static void record() throws Exception {
		file = RealRecording.write(directory.resolve("real.jfr"), QUEUE);
	}

	@Test
	void recordingHasEachTaskAndTheSettings() throws IOException {
		Recording recording = new RecordingReader(file, 1000).read();
		assertThat(recording.tasks).hasSize(RealRecording.TASKS).allSatisfy((task) -> {
			assertThat(task.profile()).isEqualTo(RealRecording.PROFILE);
			assertThat(Duration.ofNanos(task.span().runNanos()).toMillis())
				.isGreaterThanOrEqualTo(RealRecording.NAP_MILLIS);
			assertThat(task.span().waitNanos()).isPositive();
			assertThat(task.cpuNanos()).isBetween(0L, task.span().runNanos());
		});
		assertThat(recording.queue(QUEUE).unstartedByOutcome).isEqualTo(Map.of("cancelled", 1));
		assertThat(recording.queue(QUEUE).settings.build().maxConcurrency()).isEqualTo(2);
		assertThat(recording.queue(QUEUE).history.readingsOf("db").values()).isNotEmpty()
			.allSatisfy((reading) -> assertThat(reading.threshold()).isEqualTo(0.6));
	}

	@Test
	void halfTheThreadsTakeTwiceAsLong() throws IOException {
		Replay replay = Replay.of(file);
		ReplayReport asRecorded = replay.run();
		assertThat(asRecorded.recorded().p99Wait()).isGreaterThan(Duration.ofMillis(8 * RealRecording.NAP_MILLIS));
		assertThat(asRecorded.notes()).contains("Submissions that never ran are not replayed: 1 cancelled.");
		Figures alone = replay.minConcurrency(1).maxConcurrency(1).run().replayed();
		assertThat(alone.tasks()).isEqualTo(RealRecording.TASKS);
		assertThat(alone.throughput()).isCloseTo(asRecorded.replayed().throughput() / 2, withinPercentage(40));
	}

	@Test
	void commandRunsWithNothingElseOnTheClassPath() throws Exception {
		Path classes = Path.of(Replay.class.getProtectionDomain().getCodeSource().getLocation().toURI());
		Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp",
				classes.toString(), "-Duser.language=de", Replay.class.getName(), file.toString(), "--strategy",
				"reactive", "--threshold", "CPU=80%", "--threshold=db=none")
			.redirectErrorStream(true)
			.start();
		String report = new String(process.getInputStream().readAllBytes(), UTF_8);
		assertThat(process.waitFor()).as(report).isZero();
		assertThat(report).containsPattern("strategy +predictive +reactive")
			.containsPattern("tasks +20 +20")
			.containsPattern("throughput +\\d+\\.\\d/s +\\d+\\.\\d/s")
			.containsPattern("cpu threshold .* 80%")
			.containsPattern("db threshold +60% +-")
			.doesNotContain("\u001b");
		Document plot = DocumentBuilderFactory.newInstance()
			.newDocumentBuilder()
			.parse(Path.of(file + ".svg").toFile());
		assertThat(plot.getDocumentElement().getTextContent()).contains("R&D <b>?", "db, recorded (predictive)");
	}

	@Test
	void strategyMayBeTheUsersClass() {
		assertThat(run(file, "--strategy", Open.class.getName())).isZero();
		assertThat(this.output.toString(UTF_8)).containsPattern("strategy +predictive .*Open");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			--strategy eager       | none of [predictive, reactive
			--threshold cpu=80     | ambiguous
			--threshold cpu        | as in cpu=0.8
			--threshold disk=0.5   | was not recorded; there are [cpu, db, heap]
			--max-concurrency many | needs a whole number
			--max-concurrency 0    | must be 1 or more
			--queue mail           | but the recording has [R&D
			--queue                | needs a value
			--speed 2              | not an option
			second.jfr             | expected one recording
			""")
	void badArgumentIsNamed(String arguments, String message) {
		assertThat(run(file, arguments.split(" ", -1))).isEqualTo(2);
		assertThat(this.output.toString(UTF_8)).contains(message).hasLineCount(1);
	}

	@Test
	void plotNeverOverwritesTheRecording() throws IOException {
		byte[] before = Files.readAllBytes(file);
		assertThat(run(file, "--plot", file.toString())).isEqualTo(2);
		assertThat(file).hasBinaryContent(before);
	}

	@Test
	void fileThatIsNoWholeRecordingIsRefusedWithTheCause() throws IOException {
		byte[] whole = Files.readAllBytes(file);
		assertRefused(directory.resolve("missing.jfr"), "does not exist");
		assertRefused(directory, "is not a readable file");
		assertRefused(fileOf(new byte[0]), "is empty");
		assertRefused(fileOf("db = 0.39".getBytes(UTF_8)), "is not a flight recording");
		for (int length : new int[] { 4, 40, 70, whole.length / 2, whole.length - 1 }) {
			assertRefused(fileOf(Arrays.copyOf(whole, length)), "is cut short or damaged");
		}
		whole[64] = 2;
		assertRefused(fileOf(whole), "was never finished");
	}

	@Test
	void eventsAreOffUnlessEnabledAndTheMessageSaysHow() throws Exception {
		assertRefused(RealRecording.write(directory.resolve("plain.jfr"), "mail", "jdk.ThreadStart"),
				"has no task that ran; record with +backpressure.Task#enabled=true");
		assertRefused(RealRecording.write(directory.resolve("tasks.jfr"), "mail", "backpressure.Task"),
				"has no load events");
	}

	@Test
	void recordingOverTheLimitIsRefused() {
		assertThatIOException().isThrownBy(() -> new RecordingReader(file, 10).read())
			.withMessageContaining("more than 10 task and load events");
	}

	private static Path fileOf(byte[] content) throws IOException {
		return Files.write(Files.createTempFile(directory, "bad", ".jfr"), content);
	}

	private void assertRefused(Path recording, String cause) {
		this.output.reset();
		assertThat(run(recording)).isOne();
		assertThat(this.output.toString(UTF_8)).contains(recording + " " + cause).hasLineCount(1);
	}

	private int run(Path recording, String... options) {
		List<String> arguments = new ArrayList<>(List.of(recording.toString()));
		arguments.addAll(List.of(options));
		PrintStream print = new PrintStream(this.output, true, UTF_8);
		return new ReplayCommand(print, print).run(arguments);
	}

	public static final class Open implements ConstraintStrategyFactory {

		@Override
		public ConstraintStrategy create(StrategyContext context) {
			return (head, conditions) -> null;
		}

	}

}
