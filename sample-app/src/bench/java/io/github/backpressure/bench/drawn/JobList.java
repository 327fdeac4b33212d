package io.github.backpressure.bench.drawn;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Options;

/** Lays out the jobs of a draw. The same draw, count and seed give the same jobs. */
final class JobList {

	/** Fewer would not show whether a pool can run two of a kind at once. */
	private static final int LEAST_OF_A_KIND = 3;

	private final Draw draw;

	private final Random random;

	private JobList(Draw draw, Options options) {
		this.draw = draw;
		this.random = options.random("jobs " + draw.number());
	}

	/** Returns about {@code count} jobs, or the fewest that have the draw's shape. */
	static List<Job> of(Draw draw, int count, Options options) {
		JobList list = new JobList(draw, options);
		if (draw.shape().hasThreeKinds()) {
			return list.threeKinds(count);
		}
		return draw.shape().grows() ? list.lightAndHeavy(count) : list.jobs(count, Job.Kind.WORK, draw.light());
	}

	/** Each kind takes the same time on two cores, with a pool that suits it alone. */
	private List<Job> threeKinds(int count) {
		double computing = 2 / this.draw.computeUnits();
		double waiting = jobsAMillisecond(this.draw.light());
		double holding = jobsAMillisecond(this.draw.heavy());
		double millis = count / (computing + waiting + holding);
		List<Job> jobs = jobs((int) (millis * computing), Job.Kind.COMPUTE, 0);
		jobs.addAll(jobs((int) (millis * waiting), Job.Kind.WORK, this.draw.light()));
		jobs.addAll(jobs(Math.max((int) (millis * holding), enoughToOverflow()), Job.Kind.HOLD, this.draw.heavy()));
		if (this.draw.shape() == Shape.MIXED) {
			Collections.shuffle(jobs, this.random);
		}
		return jobs;
	}

	private List<Job> lightAndHeavy(int count) {
		int heavy = Math.max((int) (count * this.draw.heavyJobs()), enoughToOverflow());
		List<Job> jobs = jobs(count - heavy, Job.Kind.WORK, this.draw.light());
		jobs.addAll(jobs.size() * 3 / 4, jobs(heavy, Job.Kind.WORK, this.draw.heavy()));
		if (!this.draw.together()) {
			Collections.shuffle(jobs, this.random);
		}
		return jobs;
	}

	/** Returns how many heavy jobs overflow the heap together, up to 256. */
	private int enoughToOverflow() {
		return (int) Math.min(256, Math.ceil(1.3 * this.draw.room() / held(this.draw.heavy())));
	}

	private double jobsAMillisecond(double heapShare) {
		double threads = Math.min(256, this.draw.room() / held(heapShare));
		double cpuMillis = PoolModel.cpuMillis(this.draw, new Job(Job.Kind.WORK, heapShare, 0));
		return Math.min(2 / cpuMillis, threads / (cpuMillis + this.draw.waits() * this.draw.waitMillis()));
	}

	private double held(double heapShare) {
		return heapShare * (1 - this.draw.garbage());
	}

	private List<Job> jobs(int count, Job.Kind kind, double heapShare) {
		double millis = (kind == Job.Kind.COMPUTE) ? this.draw.computeUnits() : this.draw.waitMillis();
		return Stream.generate(() -> new Job(kind, heapShare * jitter(), millis * timeFactor()))
			.limit(Math.max(LEAST_OF_A_KIND, count))
			.collect(Collectors.toCollection(ArrayList::new));
	}

	private double timeFactor() {
		if (this.draw.shape() != Shape.BLOCKING) {
			return jitter();
		}
		// One job must not decide the time of the whole run.
		double longest = Math.max(2, 1000 / (this.draw.waits() * this.draw.waitMillis()));
		return Math.min(longest, Math.exp(this.random.nextGaussian()));
	}

	private double jitter() {
		return this.random.nextDouble(1 - Draw.JITTER, 1 + Draw.JITTER);
	}

}
