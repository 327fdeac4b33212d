package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Job.Compute;
import io.github.backpressure.replay.Job.Wait;

import static io.github.backpressure.replay.Rig.HEAP;
import static io.github.backpressure.replay.Rig.MS;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * On workloads drawn from a seed, the gate survives whatever Boot's 8 threads survive.
 */
class DrawnSafetyTests {

	private static final int DRAWS = 40;

	/** Under this part of the heap, a kind allocates next to nothing. */
	private static final double NEXT_TO_NOTHING = 1.0 / 16384;

	@ParameterizedTest(name = "{0} cores")
	@ValueSource(doubles = { 2, 16, 64 })
	void noDrawOverrunsAHeapThatEightThreadsFitIn(double cores) {
		List<String> overruns = new ArrayList<>();
		int fitted = 0;
		for (int seed = 0; seed < DRAWS; seed++) {
			Draw draw = Draw.of(seed);
			List<Job> jobs = draw.jobs(new SplittableRandom(seed));
			Rig boot = draw.rig(cores);
			boot.run(boot.pool(8), jobs);
			Rig ours = draw.rig(cores);
			ours.run(ours.predictive(), jobs);
			if (boot.machine.peakLive() < 1) {
				fitted++;
				if (ours.machine.peakLive() >= 1) {
					overruns.add(seed + ": " + draw);
				}
			}
		}
		assertThat(fitted).isGreaterThan(DRAWS / 2);
		assertThat(overruns).isEmpty();
	}

	@Test
	void manySmallStepsDoNotAddUpUnchecked() {
		List<Job.Step> steps = new ArrayList<>();
		for (int i = 0; i < 14; i++) {
			steps.addAll(List.of(Wait.guarded(20 * MS), Rig.allocate(0.004, 1)));
		}
		Rig rig = new Rig(2);
		rig.run(rig.predictive(), Rig.times(400, new Job(new TaskProfile("job", 0, null), steps)));
		assertThat(rig.machine.peakLive()).isLessThan(0.9);
	}

	/**
	 * A kind of task that turns heavy.
	 *
	 * @param light the part of the heap that a light job allocates
	 * @param heavy that of a heavy one
	 * @param heavyShare the part of the jobs that is heavy
	 * @param inARow whether the heavy ones come last, or at random
	 * @param keep the part of the allocation that stays live
	 * @param waitMillis the length of each wait
	 * @param late whether a job waits before it allocates, as well as after
	 * @param guarded whether its waits end in checkpoints
	 * @param steps into how many parts, with a wait after each, a job splits its
	 * allocation
	 * @param live the part of the heap that is live outside the jobs
	 */
	private record Draw(double light, double heavy, double heavyShare, boolean inARow, double keep, double waitMillis,
			boolean late, boolean guarded, double live, int steps) {

		static Draw of(int seed) {
			SplittableRandom random = new SplittableRandom(seed);
			boolean late = random.nextInt(3) > 0;
			boolean guarded = random.nextBoolean();
			double keep = between(0.1, 1, random);
			double heavy = between(0.01, 0.4, random);
			double light = heavy / between(2, 5000, random);
			return new Draw((late && !guarded) ? Math.max(light, NEXT_TO_NOTHING / keep) : light, heavy,
					between(0.01, 0.3, random), random.nextBoolean(), keep, between(1, 3000, random), late, guarded,
					between(0.03, 0.6, random), (int) between(1, 17, random));
		}

		private static double between(double low, double high, SplittableRandom random) {
			return low * Math.pow(high / low, random.nextDouble());
		}

		Rig rig(double cores) {
			Rig rig = new Rig(cores);
			rig.machine.setBaseHeap((long) (this.live * HEAP));
			return rig;
		}

		List<Job> jobs(SplittableRandom random) {
			List<Job> jobs = new ArrayList<>();
			for (int i = 0, count = 600; i < count; i++) {
				boolean heavy = this.inARow ? i >= (1 - this.heavyShare) * count
						: random.nextDouble() < this.heavyShare;
				Compute part = Rig.allocate((heavy ? this.heavy : this.light) * random.nextDouble(0.8, 1) / this.steps,
						this.keep);
				List<Job.Step> steps = new ArrayList<>(List.of(new Compute(20_000)));
				if (this.late) {
					steps.add(pause(random));
				}
				IntStream.range(0, this.steps).forEach((step) -> steps.addAll(List.of(part, pause(random))));
				jobs.add(new Job(new TaskProfile("job", 0, null), steps));
			}
			return jobs;
		}

		private Wait pause(SplittableRandom random) {
			long nanos = (long) (this.waitMillis * MS / this.steps * random.nextDouble(0.8, 1.2));
			return this.guarded ? Wait.guarded(nanos) : new Wait(nanos);
		}

	}

}
