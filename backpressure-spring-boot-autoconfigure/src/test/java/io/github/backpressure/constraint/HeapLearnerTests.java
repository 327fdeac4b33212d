package io.github.backpressure.constraint;

import java.util.List;

import io.github.backpressure.resource.SimulatedMachine;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** How the base follows collections, on a heap of 100 bytes. */
class HeapLearnerTests {

	private final Fixture fixture = new Fixture();

	private final SimulatedMachine machine = new SimulatedMachine();

	private final HeapLearner learner = new HeapLearner(this.machine);

	@Test
	void whatAPromotedTaskAllocatesLaterIsNotTakenForBase() {
		collect(60, true);
		TrackedTask task = holding(6);
		collect(66, false, task);
		task.allocated = 20;
		this.learner.onEnd(task);
		assertThat(collect(80, false)).isEqualTo(60);
	}

	@Test
	void aFullCollectionTakesBackRemainsThatHadPassedForBase() {
		leaveRemains(60, 20);
		collect(80, false);
		assertThat(collect(80, false)).isEqualTo(70);
		assertThat(collect(72, true, holding(12))).isEqualTo(60);
	}

	@Test
	void aFullCollectionTakesBackTheNoiseOfAPartialOne() {
		assertThat(collect(64, false)).isEqualTo(64);
		assertThat(collect(72, true, holding(12))).isEqualTo(60);
	}

	@Test
	void aFullCollectionConfirmsDataThatGrewBehindRemains() {
		leaveRemains(60, 20);
		assertThat(collect(80, false)).isEqualTo(60);
		assertThat(collect(87, true, holding(12))).isEqualTo(75);
	}

	@Test
	void tasksThatKeepLessThanWasThoughtLowerTheBaseByNoMoreThanTheNoise() {
		collect(60, false);
		for (int i = 0; i < 5; i++) {
			assertThat(collect(60, true, holding(30))).isEqualTo(55);
		}
		assertThat(collect(60, true)).isEqualTo(60);
		assertThat(collect(60, true, holding(30))).isEqualTo(60);
	}

	/** Ends a task that a partial collection has seen, on a known base. */
	private void leaveRemains(long base, long remains) {
		collect(base, true);
		TrackedTask task = holding(remains);
		collect(base + remains, false, task);
		this.learner.onEnd(task);
	}

	private TrackedTask holding(long bytes) {
		TrackedTask task = this.fixture.task(new Kind(), Load.NONE);
		task.started = true;
		task.allocated = bytes;
		return task;
	}

	/** Returns the base after a collection. */
	private double collect(long usedAfter, boolean full, TrackedTask... running) {
		this.machine.collect(usedAfter, full);
		this.learner.learn(List.of(running));
		return this.learner.base();
	}

}
