package io.github.backpressure.constraint;

import io.github.backpressure.resource.SimulatedMachine;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** The heap holds 100, and has no eden. The clock stands still. */
class PayloadGuardTests {

	private static final double THRESHOLD = 0.8;

	private static final int PAYLOAD = 4;

	private final SimulatedMachine machine = new SimulatedMachine();

	private final PayloadGuard guard = new PayloadGuard(this.machine, () -> 0);

	@Test
	void garbageOfADrainedBacklogDoesNotPassForOtherData() {
		this.machine.collect(80, true);
		this.machine.use(16, 82);
		assertThat(isFull(0)).isFalse();
		// A cycle has freed the garbage, and ends only after the next flood.
		assertThat(liveWhenRefused(16, 0)).isBetween(76, 84);
	}

	@Test
	void fewLargePayloadsAreRefusedAfterGarbageHasUsedUpTheChecks() {
		fillWithGarbageAgainAndAgain(12, 0);
		assertThat(liveWhenRefused(60, 12)).isBetween(76, 84);
	}

	@Test
	void garbageBesideASwingingBacklogCostsOnlyAFewCollections() {
		fillWithGarbageAgainAndAgain(12, 2);
		assertThat(this.machine.lastCollection().count()).isBetween(2L, 15L);
	}

	@Test
	void backlogThatEmptiedUnseenIsMeasuredAgainBeforeARefusal() {
		assertThat(liveWhenRefused(0, 0)).isEqualTo(80);
		int depth = 80 / PAYLOAD;
		this.machine.use(0, 80);
		assertThat(isFull(depth)).as("full by the last measurement").isTrue();
		this.guard.skip();
		assertThat(isFull(depth)).isFalse();
	}

	@Test
	void heapThatWasAlreadyFullRefusesNothing() {
		this.machine.collect(90, true);
		for (int queued = 0; queued < 100; queued++) {
			assertThat(isFull(queued)).isFalse();
		}
	}

	/** Leaves 60 live, 50 of it since before the backlog. */
	private void fillWithGarbageAgainAndAgain(int depth, int swing) {
		this.machine.collect(50, true);
		assertThat(isFull(0)).isFalse();
		for (int i = 0; i < 100; i++) {
			this.machine.use(60, 35);
			assertThat(isFull(depth + i % (swing + 1))).isFalse();
		}
	}

	private int liveWhenRefused(int liveAtFirst, int depth) {
		int live = liveAtFirst;
		int queued = depth;
		do {
			live += PAYLOAD;
			this.machine.use(live, 0);
		}
		while (live < 100 && !isFull(++queued));
		return live;
	}

	private boolean isFull(int queued) {
		return this.guard.isFull(queued, THRESHOLD);
	}

}
