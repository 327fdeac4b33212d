package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
	@ValueSource(doubles = { 2, 16 })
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
	 * @param live the part of the heap that is live outside the jobs
	 */
	private record Draw(double light, double heavy, double heavyShare, boolean inARow, double keep, double waitMillis,
			boolean late, boolean guarded, double live) {

		static Draw of(int seed) {
			SplittableRandom random = new SplittableRandom(seed);
			boolean late = random.nextInt(3) > 0;
			boolean guarded = random.nextBoolean();
			double keep = between(0.1, 1, random);
			double heavy = between(0.01, 0.4, random);
			double light = heavy / between(2, 5000, random);
			return new Draw((late && !guarded) ? Math.max(light, NEXT_TO_NOTHING / keep) : light, heavy,
					between(0.01, 0.3, random), random.nextBoolean(), keep, between(1, 3000, random), late, guarded,
					between(0.03, 0.6, random));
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
				Compute allocation = Rig.allocate((heavy ? this.heavy : this.light) * random.nextDouble(0.8, 1),
						this.keep);
				jobs.add(this.late ? new Job("job", new Compute(20_000), pause(random), allocation, pause(random))
						: new Job("job", new Compute(20_000), allocation, pause(random)));
			}
			return jobs;
		}

		private Wait pause(SplittableRandom random) {
			long nanos = (long) (this.waitMillis * MS * random.nextDouble(0.8, 1.2));
			return this.guarded ? Wait.guarded(nanos) : new Wait(nanos);
		}

	}

}
