package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Job.Compute;
import io.github.backpressure.replay.Job.Pass;
import io.github.backpressure.replay.Job.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.replay.Rig.HEAP;
import static io.github.backpressure.replay.Rig.MS;
import static io.github.backpressure.replay.Rig.allocate;
import static io.github.backpressure.replay.Rig.computing;
import static io.github.backpressure.replay.Rig.holding;
import static io.github.backpressure.replay.Rig.holdingLate;
import static io.github.backpressure.replay.Rig.times;
import static io.github.backpressure.replay.Rig.waiting;
import static org.assertj.core.api.Assertions.assertThat;

/** The predictive strategy beside fixed pools, on simulated machines of several sizes. */
@ParameterizedClass(name = "{0} cores")
@ValueSource(doubles = { 0.5, 2, 16, 64 })
class AdmissionWorkloadTests {

	@Parameter
	double cores;

	private final Random random = new Random(11);

	/** Returns how many times faster than a pool ours is; neither may run out of heap. */
	private double speedUpOver(int poolSize, List<Job> jobs) {
		Rig pool = new Rig(this.cores);
		double theirs = pool.run(pool.pool(poolSize), jobs);
		assertThat(pool.machine.peakLive()).as("the pool's peak heap").isLessThan(1);
		return theirs / runSafely(jobs);
	}

	private double runSafely(List<Job> jobs) {
		Rig rig = new Rig(this.cores);
		double seconds = rig.run(rig.predictive(), jobs);
		assertThat(rig.machine.peakLive()).as("peak heap").isLessThan(0.95);
		return seconds;
	}

	@SafeVarargs
	private static List<Job> inTurn(List<Job>... phases) {
		List<Job> jobs = new ArrayList<>();
		for (List<Job> phase : phases) {
			jobs.addAll(phase);
		}
		return jobs;
	}

	private double near(double centre) {
		return centre * this.random.nextDouble(0.8, 1.2);
	}

	@Test
	void shiftingWorkBeatsTheLargestPoolThatSurvivesIt() {
		List<Job> jobs = inTurn(times((int) (100 * this.cores), () -> computing(near(4))),
				times(4000, () -> waiting(near(30))), times(60, () -> holding(near(0.06), near(60))));
		assertThat(speedUpOver(14, jobs)).isGreaterThan(2.5);
	}

	@Test
	void aKindThatTurnsHeavyLosesNothing() {
		List<Job> jobs = inTurn(times(3000, () -> holding(near(0.002), near(80))),
				times(80, () -> holding(near(0.06), near(80))));
		assertThat(speedUpOver(8, jobs)).isGreaterThan(0.95);
	}

	@Test
	void aKindThatAllocatedNothingAndTurnsHeavyLosesNothing() {
		List<Job> jobs = inTurn(times(5000, () -> holding(0.000001, near(80))),
				times(80, () -> holding(near(0.06), near(80))));
		assertThat(speedUpOver(14, jobs)).isGreaterThan(10);
	}

	@Test
	void cpuBoundWorkFillsTheCoresAndNoMore() {
		Rig rig = new Rig(this.cores);
		SimulatedQueue queue = rig.predictive();
		rig.flood(queue, () -> computing(near(10)));
		rig.pass(1);
		var running = rig.watch(queue, 1);
		assertThat(running.getAverage()).isGreaterThanOrEqualTo(0.85 * this.cores);
		assertThat(running.getMax()).isLessThanOrEqualTo((int) Math.ceil(this.cores));
	}

	@Test
	void workThatComputesAfterWaitingFillsTheCores() {
		List<Job> jobs = times((int) (1000 * this.cores), () -> new Job("fetch", new Compute(20_000),
				Wait.guarded((long) near(10 * MS)), new Compute((long) near(10 * MS))));
		assertThat(speedUpOver((int) (3 * this.cores + 2), jobs)).isGreaterThan((this.cores > 8) ? 0.75 : 0.95);
	}

	@Test
	void garbageIsNotTakenForLiveData() {
		List<Job> jobs = times(2000, () -> new Job("garbage", allocate(near(0.12), 0), Wait.guarded(500 * MS)));
		assertThat(speedUpOver(64, jobs)).isGreaterThan(0.7);
	}

	@Test
	void aDependencyThatThrashesIsNotFlooded() {
		for (double noise : new double[] { 0, 0.5 }) {
			List<Job> jobs = times(10_000, () -> {
				double nanos = 20 * MS * Math.exp(noise * this.random.nextGaussian());
				return new Job("call", new Compute(20_000),
						new Wait((callers) -> (long) (nanos * Math.pow(Math.max(1, callers / 24.0), 2))));
			});
			assertThat(speedUpOver(24, jobs)).as("with noise %s", noise).isGreaterThan(0.75);
		}
	}

	@Test
	void heavyTailedWaitsReachFullConcurrency() {
		List<Job> jobs = times(10_000, () -> waiting(40 * Math.min(25, Math.exp(this.random.nextGaussian()))));
		assertThat(speedUpOver(1024, jobs)).isGreaterThan(0.55);
	}

	@Test
	void jobsOfSecondsRunWideOnceTheirKindIsKnown() {
		Rig rig = new Rig(this.cores);
		SimulatedQueue queue = rig.predictive();
		assertThat(rig.run(queue, times(1000, () -> waiting(near(2000))))).as("cold").isLessThan(20);
		assertThat(rig.run(queue, times(250, () -> waiting(near(2000))))).as("warm").isLessThan(3);
	}

	@Test
	void unknownJobsThatAllocateAfterAGuardedWaitLoseNothing() {
		assertThat(speedUpOver(5, times(100, () -> guarded(near(0.1), near(50))))).isGreaterThan(0.7);
	}

	@Test
	void aKindThatAllocatesLateAndTurnsHeavyKeepsUpWithEightThreads() {
		List<Job> jobs = inTurn(times(600, () -> holdingLate(near(0.002), near(30))),
				times(80, () -> holdingLate(near(0.09), near(30))));
		assertThat(speedUpOver(8, jobs)).isGreaterThan(0.9);
	}

	@Test
	void theSameWithGuardedWaitsRunsWideAndLosesNothing() {
		List<Job> jobs = inTurn(times(3000, () -> guarded(near(0.002), near(100))),
				times(80, () -> guarded(near(0.06), near(100))));
		assertThat(speedUpOver(14, jobs)).isGreaterThan(3);
	}

	private static Job guarded(double heapShare, double millis) {
		Wait wait = Wait.guarded((long) (millis * MS));
		return new Job("guarded", new Compute(20_000), wait, allocate(heapShare, 1), wait);
	}

	@Test
	void largeExportsInARowFollowSmallOnesSafely() {
		List<Job> jobs = inTurn(times(300, () -> export(near(0.002))), times(12, () -> export(near(0.3))),
				times(300, () -> export(near(0.002))));
		assertThat(speedUpOver(2, jobs)).isGreaterThan(1.3);
	}

	/** Receives rows, and builds a workbook twenty times their size. */
	private static Job export(double heapShare) {
		return new Job("export", new Compute(20_000), Wait.guarded(50 * MS), allocate(heapShare / 20, 1), new Pass(),
				new Compute((long) (heapShare * 2000 * MS), (long) (heapShare * HEAP), 1));
	}

	@Test
	void heavyTailedStreamsLoseNothing() {
		List<Job> jobs = times(1500, () -> stream((this.random.nextInt(40) == 0) ? near(0.33) : near(0.001)));
		assertThat(speedUpOver(2, jobs)).isGreaterThan(3);
	}

	/**
	 * Parses a response as it arrives, with a checkpoint after each hundredth of the
	 * heap.
	 */
	private static Job stream(double heapShare) {
		List<Job.Step> steps = new ArrayList<>(List.of(new Compute(20_000), Wait.guarded(100 * MS)));
		for (double left = heapShare; left > 0; left -= 0.01) {
			double part = Math.min(0.01, left);
			steps.addAll(List.of(new Compute((long) (part * 500 * MS), (long) (part * HEAP), 1), new Pass()));
		}
		return new Job(new TaskProfile("feed", 0, null), steps);
	}

	@Test
	void aKindKeepsItsSizeWhileItsGarbageIsUncollected() {
		Rig rig = new Rig(this.cores);
		SimulatedQueue queue = rig.predictive();
		rig.run(queue, List.of(holdingLate(0.33, 300)));
		rig.pass(30);
		rig.flood(queue, () -> holdingLate(0.33, 300));
		IntSummaryStatistics running = rig.watch(queue, 20);
		assertThat(running.getMax()).isEqualTo(2);
		assertThat(running.getAverage()).isGreaterThan(1.7);
	}

	@Test
	void lightWorkBesideALargeCacheRunsWideAndAsksForNoCollection() {
		Rig rig = new Rig(this.cores);
		rig.machine.setBaseHeap((long) (0.85 * HEAP));
		SimulatedQueue queue = rig.predictive();
		rig.flood(queue, () -> holdingLate(1e-6, 100));
		for (int second = 0; second < 120; second++) {
			rig.pass(1);
			assertThat(rig.machine.lastCollection().full()).isFalse();
		}
		assertThat(queue.running()).isGreaterThan(32);
	}

	@ParameterizedTest
	@ValueSource(doubles = { 0.33, 0.5 })
	void imagesBesideASteadyCacheKeepUpWithEightThreads(double cache) {
		List<Job> jobs = times(400, () -> new Job("image", Wait.guarded((long) near(30 * MS)),
				new Compute((long) near(40 * MS), (long) near(0.03 * HEAP), 1), Wait.guarded((long) near(30 * MS))));
		assertThat(speedUpBeside(cache, 8, jobs)).isGreaterThan(0.95);
	}

	@Test
	void lightCallsBesideALargeCacheKeepUpWithAWidePool() {
		List<Job> jobs = times(40_000, () -> guarded(near(0.00002), near(100)));
		assertThat(speedUpBeside(0.6, 256, jobs)).isGreaterThan(0.9);
	}

	private double speedUpBeside(double cache, int poolSize, List<Job> jobs) {
		Rig pool = new Rig(this.cores);
		Rig ours = new Rig(this.cores);
		pool.machine.setBaseHeap((long) (cache * HEAP));
		ours.machine.setBaseHeap((long) (cache * HEAP));
		double speedUp = pool.run(pool.pool(poolSize), jobs) / ours.run(ours.predictive(), jobs);
		assertThat(ours.machine.peakLive()).as("peak heap").isLessThan(0.95);
		return speedUp;
	}

	@Test
	void tasksThatOnlyWaitRunWhileRequestsFillTheCpu() {
		Rig rig = new Rig(this.cores);
		SimulatedQueue queue = rig.predictive();
		rig.machine.setForeignCores(2 * this.cores);
		rig.pass(3);
		rig.simulation.every(5 * MS, () -> queue.submit(waiting(200)));
		rig.pass(10);
		assertThat(queue.queued()).isLessThan(5);
	}

	@Test
	void moreKindsThanTheTableHoldsRunAsWideAsFewer() {
		assertThat(runningInRotation(600)).isGreaterThan(0.8 * runningInRotation(400));
	}

	private double runningInRotation(int kinds) {
		Rig rig = new Rig(this.cores);
		SimulatedQueue queue = rig.predictive();
		AtomicInteger count = new AtomicInteger();
		rig.flood(queue,
				() -> new Job("kind" + count.getAndIncrement() % kinds, new Compute(20_000), new Wait(100 * MS)));
		rig.pass(20);
		double running = rig.watch(queue, 1).getAverage();
		assertThat(running).isGreaterThan(100);
		return running;
	}

	@Test
	void garbageInStepsBetweenWaitsIsNotTakenForLiveData() {
		List<Job> jobs = times(3000, () -> {
			List<Job.Step> steps = new ArrayList<>();
			for (int i = 0; i < 8; i++) {
				steps.addAll(List.of(allocate(0.005, 0), Wait.guarded((long) near(60 * MS))));
			}
			return new Job(new TaskProfile("garbage", 0, null), steps);
		});
		assertThat(speedUpOver(48, jobs)).isGreaterThan(0.8);
	}

	@Test
	void aDeclaredHeapCoversWhatNoGuessCould() {
		List<Job> jobs = new ArrayList<>();
		for (int i = 0; i < 2000; i++) {
			double share = (i < 1980) ? 0.00001 : 0.3;
			jobs.add(new Job(new TaskProfile("upload", 0, Load.NONE.withHeapBytes((long) (share * HEAP))),
					holdingLate(share, 30).steps()));
		}
		assertThat(speedUpOver(3, jobs)).isGreaterThan(10);
	}

	@Test
	void aMostlyLiveHeapLosesNothing() {
		Rig rig = new Rig(this.cores);
		rig.machine.setBaseHeap((long) (0.6 * HEAP));
		rig.run(rig.predictive(), inTurn(times(1000, holding(0.002, 40)), times(100, holding(0.04, 40))));
		assertThat(rig.machine.peakLive()).isBetween(0.7, 0.98);
	}

}
