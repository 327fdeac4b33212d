package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Fixture.Task;
import org.junit.jupiter.api.Test;

import static io.github.backpressure.internal.gate.Fixture.MB;
import static org.assertj.core.api.Assertions.assertThat;

/** What the gate learns of the heap, and how many tasks in unguarded waits it allows. */
class HeapModelTests {

	private final Fixture jvm = new Fixture();

	/** Runs a task that allocates, waits and allocates again. */
	private void run(double earlyMegabytes, double lateMegabytes) {
		Task task = this.jvm.start().allocate(earlyMegabytes).block();
		this.jvm.look(100);
		task.allocate(lateMegabytes).end();
	}

	private void teach(double earlyMegabytes, double lateMegabytes) {
		IntStream.range(0, 3).forEach((i) -> run(earlyMegabytes, lateMegabytes));
	}

	/** Starts tasks until the gate holds one, and returns how many started. */
	private int fill(double earlyMegabytes) {
		int started = 0;
		for (Task task = this.jvm.tryStart(); task != null; task = this.jvm.tryStart()) {
			task.allocate(earlyMegabytes).block();
			started++;
		}
		return started;
	}

	private long baseMegabytes() {
		this.jvm.look(0);
		return Math.round(this.jvm.gates.shared.budget().ledger.heap().base() / MB);
	}

	@Test
	void anUnknownKindStartsTheBaselineAtOnce() {
		assertThat(fill(0)).isEqualTo(8);
	}

	@Test
	void aKindThatAllocatesDataBeforeAnUnguardedWaitRunsEightWide() {
		teach(1, 0);
		assertThat(fill(1)).isEqualTo(8);
		assertThat(this.jvm.gate.hold().rule()).isEqualTo("growth");
	}

	@Test
	void aKindThatAllocatesDataAfterAnUnguardedWaitRunsEightWide() {
		teach(0, 1);
		assertThat(fill(0)).isEqualTo(8);
		assertThat(this.jvm.gate.hold().rule()).isEqualTo("growth");
	}

	@Test
	void aKindWhoseTasksHangIsPassedOverAndLendsRoomToOthers() {
		teach(0, 1);
		TaskProfile other = new TaskProfile("other", 0, null);
		this.jvm.start(this.jvm.gate, "other").block().allocate(1).end();
		assertThat(fill(0)).isEqualTo(8);
		assertThat(this.jvm.gate.mayPassOver(new TaskProfile("job", 0, null))).isFalse();
		assertThat(this.jvm.gate.tryAcquire(other)).isNull();
		this.jvm.look(1100);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.mayPassOver(new TaskProfile("job", 0, null))).isTrue();
		this.jvm.start(this.jvm.gate, "other").block();
		assertThat(this.jvm.gate.tryAcquire(other)).isNotNull();
		assertThat(this.jvm.gate.tryAcquire(other)).isNull();
	}

	@Test
	void aKindAtItsWindowIsPassedOverAndLeavesSlotsToOthers() {
		Gate gate = this.jvm.gate("shared", QueueSettings.resourceConstraining().maxConcurrency(16));
		TaskProfile job = new TaskProfile("job", 0, null);
		this.jvm.start(gate, "other").block().end();
		this.jvm.start(gate, "job").block().end();
		IntStream.range(0, 15).forEach((i) -> this.jvm.start(gate, "job").block());
		assertThat(gate.tryAcquire(job)).isNull();
		assertThat(gate.mayPassOver(job)).isTrue();
		assertThat(gate.tryAcquire(new TaskProfile("other", 0, null))).isNotNull();
	}

	@Test
	void aCustomRuleIsNotPassedOverWhateverItsName() {
		Gate gate = this.jvm.gates.open("custom", QueueSettings.resourceConstraining().minConcurrency(0).build(),
				"custom", (context) -> (head, conditions) -> new Objection("db", "window", 1, 1));
		TaskProfile job = new TaskProfile("job", 0, null);
		assertThat(gate.tryAcquire(job)).isNull();
		assertThat(gate.mayPassOver(job)).isFalse();
	}

	@Test
	void aTaskThatWasNotWatchedMayHaveAllocatedLate() {
		for (int i = 0; i < 3; i++) {
			this.jvm.start().allocate(1).end();
		}
		assertThat(fill(1)).isEqualTo(8);
	}

	@Test
	void oneLargeTaskIsRememberedAfterThousandsOfSmallOnes() {
		run(0, 90);
		IntStream.range(0, 2000).forEach((i) -> run(0, 0));
		assertThat(this.jvm.job().peakBytes()).isEqualTo(90 * MB);
		assertThat(fill(0)).isEqualTo(8);
	}

	@Test
	void itIsForgottenAfterTwelveHoursOfOthers() {
		run(0, 90);
		for (int hour = 0; hour < 12; hour++) {
			assertThat(this.jvm.job().peakBytes()).as("after %d hours", hour).isEqualTo(90 * MB);
			this.jvm.look(TimeUnit.HOURS.toMillis(1));
			run(0, 1);
		}
		assertThat(this.jvm.job().peakBytes()).isEqualTo(MB);
	}

	@Test
	void whatTheFirstTaskSpendsOnLoadingClassesIsNotRemembered() {
		run(0, 20);
		run(0, 1);
		assertThat(this.jvm.job().peakBytes()).isEqualTo(MB);
	}

	@Test
	void aCollectionShowsWhichPartOfATaskIsGarbage() {
		this.jvm.collect(100, true);
		Task task = this.jvm.start().allocate(400).block();
		this.jvm.collect(220, false);
		task.end();
		assertThat(this.jvm.job().peakBytes()).isBetween(95 * MB, 120 * MB);
	}

	@Test
	void aTaskFarLargerThanThoseThatWereMeasuredCountsAsLive() {
		this.jvm.collect(100, true);
		Task task = this.jvm.start().allocate(60).block();
		this.jvm.collect(100, false);
		task.end();
		assertThat(this.jvm.job().peakBytes()).isZero();
		this.jvm.start().allocate(500).end();
		assertThat(this.jvm.job().peakBytes()).isEqualTo(380 * MB);
	}

	@Test
	void whatEndedTasksLeaveIsNotTakenForBaseButACacheIs() {
		this.jvm.collect(100, true);
		run(300, 0);
		this.jvm.collect(400, false);
		assertThat(baseMegabytes()).isEqualTo(100);
		this.jvm.collect(650, false);
		assertThat(baseMegabytes()).isEqualTo(350);
		this.jvm.collect(500, true);
		assertThat(baseMegabytes()).isEqualTo(500);
	}

	@Test
	void dataThatGrowsBehindTheGarbageOfTasksCountsWithinTenSeconds() {
		this.jvm.collect(100, true);
		for (int second = 0; second < 11; second++) {
			run(300, 0);
			this.jvm.look(1000);
			this.jvm.collect(400, false);
		}
		assertThat(baseMegabytes()).isEqualTo(400);
	}

	@Test
	void theLargestTaskExpiresAcrossDailyRestarts() {
		List<Long> largest = new ArrayList<>();
		LearnedState stored = new LearnedState(List.of(), List.of());
		for (int day = 0; day < 3; day++) {
			Fixture jvm = new Fixture();
			jvm.startedAt = jvm.startedAt.plus(Duration.ofDays(day));
			jvm.gates.restore(LearnedState.from(stored.toProperties()));
			for (int task = 0; task < 20; task++) {
				jvm.start().allocate((day == 0 && task == 5) ? 300 : 10).end();
			}
			stored = jvm.gates.learned();
			largest.add(Math.round(stored.costs().get(0).allocation().largest().value()) / MB);
		}
		assertThat(largest).containsExactly(300L, 300L, 10L);
	}

	@Test
	void aBaseThatShrinksDoesNotHideWhatTasksHold() {
		this.jvm.collect(500, true);
		Task task = this.jvm.start().allocate(200).block();
		this.jvm.collect(300, true);
		task.end();
		assertThat(baseMegabytes()).isBetween(100L, 110L);
		assertThat(this.jvm.job().peakBytes()).isGreaterThan(180 * MB);
	}

	@Test
	void anotherKindEscapesAfterASecondPastTasksThatHang() {
		teach(0, 1);
		fill(0);
		TaskProfile other = new TaskProfile("other", 0, null);
		this.jvm.look(1100);
		assertThat(this.jvm.tryStart()).isNull();
		assertThat(this.jvm.gate.tryAcquire(other)).isNotNull();
	}

}
