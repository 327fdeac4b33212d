package io.github.backpressure.replay;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;

import io.github.backpressure.Hold;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Job.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.replay.Rig.HEAP;
import static io.github.backpressure.replay.Rig.MS;
import static io.github.backpressure.replay.Rig.SECOND;
import static io.github.backpressure.replay.Rig.allocate;
import static io.github.backpressure.replay.Rig.computing;
import static io.github.backpressure.replay.Rig.holding;
import static io.github.backpressure.replay.Rig.times;
import static io.github.backpressure.replay.Rig.waiting;
import static org.assertj.core.api.Assertions.assertThat;

/** How the strategies hold, reopen and share, on a virtual clock. */
class AdmissionControlTests {

	private final Rig rig = new Rig(4);

	private SimulatedQueue queue(String strategy, QueueSettings.Builder settings) {
		return this.rig.queue(settings, ConstraintStrategies.builtIn().get(strategy));
	}

	private static String holder(SimulatedQueue queue) {
		Hold hold = queue.gate.hold();
		return (hold != null) ? hold.resource() : "nothing";
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive" })
	void garbageLeavesTheGateOpenAndLiveDataShutsIt(String strategy) {
		this.rig.machine.setBaseHeap(HEAP / 5);
		SimulatedQueue litter = this.rig.pool(1);
		this.rig.flood(litter, () -> new Job("litter", allocate(0.2, 0), new Wait(50 * MS)));
		SimulatedQueue queue = queue(strategy, QueueSettings.resourceConstraining().maxConcurrency(8));
		this.rig.flood(queue, () -> holding(0.03, 100));
		this.rig.pass(3);
		assertThat(this.rig.watch(queue, 5).getAverage()).isGreaterThan(7.5);
		this.rig.machine.setBaseHeap((long) (0.9 * HEAP));
		this.rig.pass(10);
		assertThat(this.rig.watch(queue, 5).getMax()).isOne();
		assertThat(holder(queue)).isEqualTo("heap");
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive", "probabilistic" })
	void aStuckHeapReadingStallsNothingAndClearsByItself(String strategy) {
		this.rig.machine.setBaseHeap((long) (0.95 * HEAP));
		SimulatedQueue queue = queue(strategy, QueueSettings.resourceConstraining().maxConcurrency(10));
		this.rig.pass(5);
		assertThat(this.rig.run(queue, times(10, waiting(100)))).isLessThan(1.1);
		this.rig.machine.setBaseHeap(HEAP / 10);
		Job declared = new Job(new TaskProfile("declared", 0, Load.NONE.withHeapBytes(HEAP / 25)),
				waiting(100).steps());
		this.rig.flood(queue, () -> declared);
		// The budget covers a first collection of a gigabyte after about 70 s.
		this.rig.pass(75);
		assertThat(this.rig.watch(queue, 2).getAverage()).isGreaterThan(9.5);
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive" })
	void spikesHoldNothingALastingLoadDoesAndReopeningRamps(String strategy) {
		SimulatedQueue queue = queue(strategy, QueueSettings.resourceConstraining().threshold("cpu", 0.85));
		for (int i = 0; i < 40; i++) {
			this.rig.machine.setForeignCores(4 * ((i % 2 == 0) ? 0.1 : 0.9));
			for (int j = 0; j < 5; j++) {
				queue.submit(waiting(150));
				this.rig.pass(0.1);
				assertThat(holder(queue)).isNotEqualTo("cpu");
			}
		}
		this.rig.machine.setForeignCores(4 * 0.95);
		this.rig.flood(queue, () -> computing(20));
		this.rig.pass(8);
		assertThat(holder(queue)).isEqualTo("cpu");
		assertThat(this.rig.watch(queue, 2).getMax()).isLessThanOrEqualTo(2);
		this.rig.machine.setForeignCores(0);
		IntSummaryStatistics reopened = this.rig.watch(queue, 2);
		assertThat(reopened.getMax()).isBetween(4, 40);
	}

	@ParameterizedTest
	@ValueSource(ints = { 3, 8, 40 })
	void asManyTasksAsTheBaselineMayAllocateAfterAnUnguardedWait(int baseline) {
		SimulatedQueue queue = queue("predictive", QueueSettings.resourceConstraining().baselineConcurrency(baseline));
		this.rig.flood(queue, () -> Rig.holdingLate(0.002, 1000));
		assertThat(this.rig.watch(queue, 1.5).getMax()).as("in the first round").isEqualTo(baseline);
		assertThat(this.rig.watch(queue, 20).getMax()).isEqualTo(baseline);
	}

	@Test
	void anHourOfMildOverloadLeavesNoTrace() {
		Rig rig = new Rig(2);
		Random random = new Random(3);
		SimulatedQueue queue = rig.predictive();
		rig.flood(queue, () -> computing(random.nextDouble(200, 400)));
		rig.machine.setForeignCores(1.5);
		rig.pass(5);
		int early = rig.watch(queue, 10).getMax();
		rig.pass(3600);
		assertThat(rig.watch(queue, 10).getMax()).isEqualTo(early).isOne();
		rig.machine.setForeignCores(0);
		rig.pass(1);
		assertThat(rig.watch(queue, 10).getAverage()).isBetween(1.9, 2.0);
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive" })
	void shortAndLongWaitsMixedDoNotKeepConcurrencyLow(String strategy) {
		Random random = new Random(5);
		SimulatedQueue queue = queue(strategy, QueueSettings.resourceConstraining().maxConcurrency(100));
		this.rig.flood(queue, () -> waiting(random.nextBoolean() ? 10 : 2000));
		this.rig.pass(60);
		assertThat(this.rig.watch(queue, 240).getAverage()).isGreaterThan(80);
	}

	@Test
	void twoQueuesShareOneHeapAndNeitherStarves() {
		SimulatedQueue first = this.rig.predictive();
		SimulatedQueue second = this.rig.predictive();
		this.rig.flood(first, () -> holdingInGuardedWait(0.02, 50));
		this.rig.pass(2);
		this.rig.flood(second, () -> holdingInGuardedWait(0.1, 200));
		this.rig.pass(2);
		assertThat(0.1 * this.rig.watch(second, 3).getAverage()).isBetween(0.25, 0.5);
		assertThat(0.02 * this.rig.watch(first, 3).getAverage()).isBetween(0.25, 0.5);
		assertThat(this.rig.machine.peakLive()).isLessThan(0.95);
	}

	private static Job holdingInGuardedWait(double heapShare, long millis) {
		return new Job("holding", Rig.allocate(heapShare, 1), Job.Wait.guarded(millis * Rig.MS));
	}

	@Test
	void twoQueuesShareTheCoresAndNeitherStarves() {
		Rig rig = new Rig(16);
		Random random = new Random(7);
		SimulatedQueue first = rig.predictive();
		SimulatedQueue second = rig.predictive();
		rig.flood(first, () -> computing(random.nextDouble(5, 15)));
		rig.pass(1);
		rig.flood(second, () -> computing(random.nextDouble(50, 150)));
		rig.pass(1);
		assertThat(rig.watch(first, 2).getAverage()).isBetween(6.0, 9.0);
		assertThat(rig.watch(second, 2).getAverage()).isBetween(6.0, 9.0);
	}

	@Test
	void oneLongTaskInTheGuaranteedPlaceDoesNotStopTheQueue() {
		Rig rig = new Rig(1);
		SimulatedQueue queue = rig.predictive();
		queue.submit(computing(600_000));
		times(5, computing(10)).forEach(queue::submit);
		rig.pass(6);
		assertThat(queue.queued()).isZero();
	}

	@ParameterizedTest
	@ValueSource(strings = { "predictive", "reactive", "probabilistic" })
	void aResourceCanStopAQueueAltogetherAndAnUnavailableOneCannot(String strategy) {
		this.rig.loads.put("db", 0.9);
		SimulatedQueue queue = queue(strategy,
				QueueSettings.resourceConstraining().threshold("DB", 0.5).minConcurrency(0));
		this.rig.pass(1);
		this.rig.flood(queue, () -> waiting(100));
		assertThat(this.rig.watch(queue, 5).getMax()).isZero();
		assertThat(holder(queue)).isEqualTo("db");
		this.rig.loads.put("db", Double.NaN);
		this.rig.pass(5);
		assertThat(queue.running()).isGreaterThan(50);
	}

	@ParameterizedTest
	@ValueSource(doubles = { 0.005, 0.02, 0.08 })
	void theSizeAndLagOfATasksLoadOnAResourceAreLearned(double loadPerTask) {
		SimulatedQueue queue = queue("predictive", QueueSettings.resourceConstraining().threshold("db", 0.8));
		Deque<Integer> pipeline = new ArrayDeque<>(List.of(0, 0, 0, 0, 0, 0));
		this.rig.simulation.every(SECOND / 4, () -> {
			pipeline.addLast(queue.running());
			this.rig.loads.put("db", Math.min(1, 0.1 + loadPerTask * pipeline.removeFirst()));
		});
		Random random = new Random(9);
		this.rig.flood(queue, () -> waiting(random.nextDouble(300, 700)));
		this.rig.pass(120);
		IntSummaryStatistics running = this.rig.watch(queue, 60);
		assertThat(0.1 + loadPerTask * running.getAverage()).as("mean load").isBetween(0.6, 0.85);
		assertThat(0.1 + loadPerTask * running.getMax()).as("peak load").isLessThan(1);
	}

	@Test
	void aLoadThatTasksDoNotAffectDoesNotLimitThem() {
		this.rig.loads.put("db", 0.39);
		SimulatedQueue queue = queue("predictive", QueueSettings.resourceConstraining().threshold("db", 0.5));
		this.rig.flood(queue, () -> waiting(200));
		this.rig.pass(15);
		assertThat(queue.queued()).isZero();
	}

	@Test
	void aDeclaredLoadOnAResourceIsHonoured() {
		this.rig.loads.put("db", 0.0);
		SimulatedQueue queue = queue("predictive", QueueSettings.resourceConstraining().threshold("db", 0.8));
		Job job = new Job(new TaskProfile("query", 0, Load.NONE.with("DB", 0.2)), waiting(200).steps());
		this.rig.pass(1);
		this.rig.flood(queue, () -> job);
		assertThat(this.rig.watch(queue, 30).getMax()).isEqualTo(4);
	}

	@Test
	void theChanceOfAStartFallsAsTheLoadNearsItsThreshold() {
		SimulatedQueue queue = queue("probabilistic",
				QueueSettings.resourceConstraining().threshold("db", 0.8).minConcurrency(0));
		this.rig.flood(queue, () -> waiting(100));
		double before = Double.MAX_VALUE;
		for (double load : new double[] { 0.5, 0.65, 0.78 }) {
			this.rig.loads.put("db", load);
			this.rig.pass(10);
			double running = this.rig.watch(queue, 30).getAverage();
			assertThat(running).as("running at %s", load).isPositive().isLessThan(before / 2);
			before = running;
		}
	}

	@Test
	void aComposedStrategyHoldsWhenAnyPartDoesEvenIfAnotherFails() {
		SimulatedQueue queue = this.rig.queue(QueueSettings.resourceConstraining(),
				ConstraintStrategies.allOf((context) -> (head, conditions) -> {
					throw new IllegalStateException("broken");
				}, ConstraintStrategies.predictive(), (context) -> (head, conditions) -> (conditions.running() < 20)
						? null : new Objection("licences", "count", conditions.running(), 20)));
		this.rig.flood(queue, () -> waiting(100));
		assertThat(this.rig.watch(queue, 3).getMax()).isEqualTo(20);
		this.rig.flood(queue, () -> computing(10));
		this.rig.pass(10);
		assertThat(this.rig.watch(queue, 1).getMax()).isEqualTo(4);
	}

}
