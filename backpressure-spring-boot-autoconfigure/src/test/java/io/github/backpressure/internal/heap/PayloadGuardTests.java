package io.github.backpressure.internal.heap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import io.github.backpressure.resource.SimulatedMachine;

import static org.assertj.core.api.Assertions.assertThat;

/** The heap holds 100 bytes. */
class PayloadGuardTests {

	private static final double THRESHOLD = 0.8;

	private static final int PAYLOAD = 4;

	private final SimulatedMachine machine = new SimulatedMachine();

	private final ExplicitGc gc = ExplicitGc.of(this.machine);

	private final PayloadGuard guard = new PayloadGuard(this.machine, () -> 0, this.gc);

	@Test
	void garbageOfADrainedBacklogDoesNotPassForOtherData() {
		this.machine.collect(80, true);
		this.machine.use(16, 82);
		assertThat(isFull(0)).isFalse();
		// A cycle has freed the garbage, and ends only after the next flood.
		assertThat(liveWhenRefused(16, 0)).isBetween(76, 84);
	}

	@ParameterizedTest
	@ValueSource(ints = { 60, 70, 85 })
	void standingBacklogBesideACacheCausesNoCollection(int cache) {
		queueSmallTasks(cache, 1000);
		for (int i = 0; i < 1000; i++) {
			this.machine.run(Duration.ofMillis(100), 0);
			this.machine.use(cache, i % (101 - cache));
			assertThat(isFull(1000 - i % 300)).isFalse();
			if (i % 50 == 49) {
				this.machine.collect(cache + 5, false);
			}
		}
		assertThat(this.machine.requestedCollections).isZero();
	}

	@Test
	void garbageInEdenBesideAGrowingBacklogStaysWithinTheBudget() {
		this.machine.hasEden = true;
		this.machine.pause = Duration.ofSeconds(1);
		queueSmallTasks(60, 10);
		for (int i = 0; i < 900; i++) {
			this.machine.run(Duration.ofMillis(50), 0);
			if (i % 40 == 0) {
				this.machine.collect(60, false);
			}
			this.machine.use(60, i % 40);
			assertThat(isFull(11 + i)).isFalse();
		}
		assertThat(this.machine.requestedCollections).isOne();
	}

	@Test
	void backlogIsRefusedAtTheBrinkWhenTheBudgetIsSpent() {
		this.machine.pause = Duration.ofSeconds(1);
		this.gc.request(100, true);
		assertThat(liveWhenRefused(0, 0)).isEqualTo(88);
		for (int i = 0; i < 100; i++) {
			this.machine.run(Duration.ofMillis(100), 0);
			assertThat(isFull(88 / PAYLOAD)).isTrue();
		}
		assertThat(this.machine.requestedCollections).isEqualTo(2);
	}

	@Test
	void payloadsThatGrowAtAConstantDepthAreRefused() {
		queueSmallTasks(10, 1000);
		this.machine.collect(91, false);
		assertThat(isFull(1000)).isTrue();
	}

	@Test
	void refusalEndsOnceOtherDataIsFreed() {
		int depth = liveWhenRefused(0, 0) / PAYLOAD;
		this.machine.use(40, 40);
		this.machine.run(Duration.ofSeconds(1), 0);
		assertThat(isFull(depth)).isFalse();
	}

	@Test
	void backlogThatEmptiedUnseenIsMeasuredAgainBeforeARefusal() {
		assertThat(liveWhenRefused(0, 0)).isEqualTo(80);
		int depth = 80 / PAYLOAD;
		this.machine.use(0, 80);
		assertThat(isFull(depth)).as("full by the last measurement").isTrue();
		this.guard.skip(false);
		assertThat(isFull(depth)).isFalse();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void payloadsThatCameInUncheckedStillCount(boolean fullCollection) {
		this.machine.pause = Duration.ofSeconds(1);
		this.gc.request(100, true);
		queueSmallTasks(0, 1000);
		this.guard.skip(true);
		this.machine.collect(5 * PAYLOAD, fullCollection);
		assertThat(liveWhenRefused(7 * PAYLOAD, 7)).isEqualTo(88);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void backlogThatShrankCountsAsItGrowsAgain(boolean fullCollection) {
		this.machine.pause = Duration.ofSeconds(1);
		this.gc.request(100, true);
		for (int queued = 0; queued <= 18; queued++) {
			this.machine.use((long) queued * PAYLOAD, 0);
			assertThat(isFull(queued)).isFalse();
		}
		this.machine.collect(11 * PAYLOAD, fullCollection);
		assertThat(liveWhenRefused(11 * PAYLOAD, 11)).isBetween(88, 92);
	}

	@Test
	void heapThatWasAlreadyFullRefusesNothing() {
		this.machine.collect(90, true);
		for (int queued = 0; queued < 100; queued++) {
			assertThat(isFull(queued)).isFalse();
		}
	}

	@Test
	void callerThatMayNotWaitLeavesTheCollectionRunning() {
		List<Runnable> collections = new ArrayList<>();
		PayloadGuard guard = new PayloadGuard(this.machine, () -> 0, new ExplicitGc(this.machine, collections::add));
		for (int queued = 0; queued <= 21; queued++) {
			this.machine.use((long) queued * PAYLOAD, 0);
			assertThat(guard.isFull(queued, THRESHOLD, false)).isFalse();
		}
		assertThat(collections).hasSize(1);
		collections.get(0).run();
		assertThat(guard.isFull(21, THRESHOLD, false)).isTrue();
	}

	private void queueSmallTasks(int cache, int depth) {
		this.machine.collect(cache, true);
		for (int queued = 0; queued <= depth; queued++) {
			assertThat(isFull(queued)).isFalse();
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
		return this.guard.isFull(queued, THRESHOLD, true);
	}

}
