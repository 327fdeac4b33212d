package io.github.backpressure.replay;

import java.time.Duration;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Recording.Background;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** Replays of made-up recordings on two cores, whose results can be worked out. */
class ReplayTests {

	private static final long MILLI = 1_000_000;

	private static final long HEAP = 1 << 30;

	private static final ConstraintStrategyFactory OPEN = (context) -> (head, conditions) -> null;

	private final Recording recording = new Recording();

	private final Replay replay = new Replay(this.recording);

	@BeforeEach
	void machine() {
		this.recording.backgrounds.put(0L, new Background(2, 0, HEAP, HEAP / 10));
	}

	@Test
	void unchangedSettingsGiveTheRecordedFigures() {
		ran("mail", 10, 2, 100, 0, 0);
		ReplayReport report = this.replay.run();
		assertThat(report.recorded())
			.extracting(Figures::tasks, Figures::throughput, Figures::meanWait, Figures::p99Wait)
			.containsExactly(10, 20.0, Duration.ofMillis(200), Duration.ofMillis(400));
		assertNear(report.replayed().duration(), 500);
		assertNear(report.replayed().meanWait(), 200);
		assertThat(report.notes()).isEmpty();
	}

	@Test
	void blockedTasksGainFromMoreThreads() {
		ran("mail", 10, 2, 100, 0, 0);
		assertNear(this.replay.strategy("open", OPEN).maxConcurrency(10).run().replayed().duration(), 100);
	}

	@Test
	void timeSpentWaitingForACoreIsNotTakenForBlocking() {
		// Eight at a time took 400 ms each; the last ran alone, and shows no blocking.
		ran("reports", 16, 8, 400, 100, 0);
		add("reports", new Span(0, 800 * MILLI, 900 * MILLI), 100, 0);
		assertNear(this.replay.strategy("open", OPEN).maxConcurrency(2).run().replayed().duration(), 900);
	}

	@Test
	void blockingAmidBusyCoresIsKept() {
		ran("reports", 20, 10, 50, 10, 0);
		assertNear(this.replay.strategy("open", OPEN).maxConcurrency(1).run().replayed().duration(), 1000);
	}

	@Test
	void otherQueuesTakeTheirShareOfTheCores() {
		ran("reports", 2, 2, 200, 100, 0);
		ran("exports", 2, 2, 200, 100, 0);
		add("reports", new Span(300 * MILLI, 300 * MILLI, 400 * MILLI), 100, 0);
		this.recording.queue("exports").settings.minConcurrency(2);
		assertThatIllegalArgumentException().isThrownBy(this.replay::run).withMessageContaining("[exports, reports]");
		assertNear(this.replay.queue("exports").run().replayed().duration(), 200);
	}

	@Test
	void timeOverThresholdCountsOnlyWhileTheQueueHasWork() {
		add("mail", new Span(0, 0, 1000 * MILLI), 0, 0);
		add("mail", new Span(5000 * MILLI, 5000 * MILLI, 6000 * MILLI), 0, 0);
		db(0, 0.1);
		db(700, 0.9);
		db(5200, 0.1);
		assertThat(this.replay.run().recorded().timeOverThreshold()).containsEntry("db", Duration.ofMillis(500));
	}

	@Test
	void recordedLoadHoldsTasksUnderALowerThreshold() {
		ran("mail", 10, 2, 1000, 0, 0);
		db(0, 0.4);
		assertThat(this.replay.run().replayed().timeOverThreshold()).containsEntry("db", Duration.ZERO);
		ReplayReport report = this.replay.threshold("DB", 0.3).minConcurrency(0).run();
		assertThat(report.replayed().meanWait()).isGreaterThan(Duration.ofSeconds(5));
		assertThat(report.replayed().timeOverThreshold().get("db")).isGreaterThan(Duration.ofSeconds(4));
		assertThat(report.notes()).singleElement().asString().contains("'db' is played as recorded");
	}

	@Test
	void heapThatWouldRunOutIsReported() {
		ran("reports", 8, 2, 100, 1, HEAP / 4);
		this.recording.queue("reports").settings.threshold("heap", 0.8);
		assertThat(this.replay.run().notes()).isEmpty();
		assertThat(this.replay.strategy("open", OPEN).maxConcurrency(8).run().notes()).singleElement()
			.asString()
			.contains("210% of the heap");
	}

	@Test
	void recordedPausesAreLeftOutAndGuardedWaitsAreKept() {
		Span span = new Span(0, 0, 1000 * MILLI);
		this.recording.queue("mail").history.spans.add(span);
		this.recording.tasks
			.add(new RecordedTask("mail", new TaskProfile("job", 0, null), span, 0, 0, 0, 1, 300 * MILLI, 700 * MILLI));
		ReplayReport report = this.replay.run();
		assertNear(report.replayed().duration(), 300);
		assertThat(report.notes()).anyMatch((note) -> note.contains("guarded waits are replayed as one"));
	}

	@Test
	void gateThatNeverOpensEndsTheReplayWithANote() {
		ran("mail", 4, 2, 100, 0, 0);
		ReplayReport report = this.replay.minConcurrency(0)
			.strategy("shut", (context) -> (head, conditions) -> new Objection("db", "never", 1, 0))
			.run();
		assertThat(report.replayed().throughput()).isZero();
		assertThat(report.toString()).contains("4 of the tasks unfinished");
		assertThat(report.toSvg()).doesNotContain("NaN");
	}

	@Test
	void recordedStrategyThatIsNotBuiltInHasToBeGiven() {
		ran("mail", 4, 2, 100, 0, 0);
		this.recording.queue("mail").strategy = "nightly";
		assertThatIllegalArgumentException().isThrownBy(this.replay::run).withMessageContaining("'nightly'");
	}

	/** Adds tasks that were all submitted at time 0, and ran so many at a time. */
	private void ran(String queue, int tasks, int atOnce, long runMillis, long cpuMillis, long bytes) {
		this.recording.queue(queue).settings.maxConcurrency(atOnce);
		for (int i = 0; i < tasks; i++) {
			int wave = i / atOnce;
			add(queue, new Span(0, wave * runMillis * MILLI, (wave + 1) * runMillis * MILLI), cpuMillis, bytes);
		}
	}

	private void add(String queue, Span span, long cpuMillis, long bytes) {
		this.recording.queue(queue).history.spans.add(span);
		this.recording.tasks
			.add(new RecordedTask(queue, new TaskProfile("job", 0, null), span, cpuMillis * MILLI, bytes, 0, 1, 0, 0));
	}

	private void db(long atMillis, double load) {
		this.recording.queue("mail").settings.threshold("db", 0.5);
		this.recording.queue("mail").history.add("db", new Reading(atMillis * MILLI, load, load, 0.5));
	}

	private static void assertNear(Duration actual, long millis) {
		assertThat(actual).isCloseTo(Duration.ofMillis(millis), Duration.ofMillis(1));
	}

}
