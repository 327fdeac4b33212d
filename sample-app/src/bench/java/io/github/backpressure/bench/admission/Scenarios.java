package io.github.backpressure.bench.admission;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Options;

/**
 * Draws the sizes and times of every workload from the seed. Each figure below is a
 * centre: the seed moves it by up to a sixth, and each job varies as much again.
 */
final class Scenarios {

	private static final double LIGHT = 0.002;

	private static final double HEAVY = 0.06;

	private final Options options;

	Scenarios(Options options) {
		this.options = options;
	}

	Batch computing() {
		return batch("computing", 400, 0, 4, (jobs, share, units) -> jobs.compute(units));
	}

	Batch waiting() {
		return batch("waiting", 2500, 0, 30, (jobs, share, millis) -> jobs.block(millis));
	}

	Batch holding() {
		return batch("holding", 100, HEAVY, 60, Jobs::hold);
	}

	Scenario shift() {
		return Scenario.phases(computing(), waiting(), holding());
	}

	Scenario mixed() {
		return computing().then(waiting()).then(holding()).shuffled(random("mixed"));
	}

	Scenario jump() {
		return batch("jump", 1500, LIGHT, 40, Jobs::hold).then(batch("jump", 80, HEAVY, 40, Jobs::hold));
	}

	Scenario jumpWithLongHolds() {
		return batch("long holds", 400, LIGHT, 200, Jobs::hold).then(batch("long holds", 40, HEAVY, 200, Jobs::hold));
	}

	Scenario foreground() {
		Batch backlog = batch("backlog", 400, 0, 10, (jobs, share, units) -> jobs.compute(units));
		return new Foreground(backlog, near(3, random("request")));
	}

	Scenario garbage() {
		return batch("garbage", 700, 0.12, 150, Jobs::litter);
	}

	int knee() {
		return random("knee").nextInt(12, 49);
	}

	/** The noise is the deviation of the logarithm of the latency. */
	Scenario downstream(double noise) {
		Random random = random("downstream");
		int knee = knee();
		double typical = near(20, random);
		return batch(knee * 110, () -> {
			double millis = typical * Math.exp(noise * random.nextGaussian());
			return (jobs) -> jobs.callDownstream(knee, millis);
		});
	}

	Scenario overload() {
		Random random = random("overload");
		return new Overload(List.of(near(5, random), near(20, random), near(10, random)), 3000 * this.options.scale(),
				Duration.ofMillis((long) near(200, random)), Work.millisPerUnit(), random);
	}

	Scenario heavyTailed() {
		Random random = random("heavy tails");
		double median = near(40, random);
		return batch((int) near(7000, random), () -> {
			double millis = median * Math.min(25, Math.exp(random.nextGaussian()));
			return (jobs) -> jobs.block(millis);
		});
	}

	Scenario sockets() {
		return batch("sockets", 7000, 0, 80, (jobs, share, millis) -> jobs.read(millis));
	}

	Scenario longJobs() {
		return batch("long jobs", 200, 0, 2000, (jobs, share, millis) -> jobs.block(millis));
	}

	Batch late() {
		return batch("late", 200, HEAVY, 50, Scenarios::holdLate);
	}

	/** For a while the second wait is five times as long, as when a dependency stalls. */
	Scenario lateWithStall() {
		return late()
			.then(batch("late", 40, HEAVY, 50, (jobs, share, millis) -> jobs.holdLate(share, millis, 5 * millis)));
	}

	private static CompletableFuture<Long> holdLate(Jobs jobs, double heapShare, double millis) {
		return jobs.holdLate(heapShare, millis, millis);
	}

	Scenario lateTurningHeavy() {
		return batch("turning", 600, LIGHT, 30, Scenarios::holdLate)
			.then(batch("turning", 80, HEAVY, 30, Scenarios::holdLate));
	}

	/** Returns about how many heavy jobs the heap has room for. */
	int heavyJobsThatFit() {
		return Math.max(1, (int) ((0.75 - this.options.live()) / HEAVY));
	}

	private Batch batch(String name, int count, double heapShare, double millis, Job job) {
		Random random = random(name);
		double typicalShare = near(heapShare, random);
		double typicalMillis = near(millis, random);
		return batch((int) near(count, random), () -> {
			double share = near(typicalShare, random);
			double time = near(typicalMillis, random);
			return (jobs) -> job.call(jobs, share, time);
		});
	}

	private Batch batch(int count, Supplier<Function<Jobs, CompletableFuture<Long>>> calls) {
		return new Batch(Stream.generate(calls).limit((long) Math.ceil(count * this.options.scale())).toList());
	}

	/**
	 * One stream for each name, so that a batch is the same alone and within a workload.
	 */
	private Random random(String name) {
		// Random's first draws are alike for neighbouring seeds.
		return new Random(new SplittableRandom(31 * this.options.seed() + name.hashCode()).nextLong());
	}

	private static double near(double centre, Random random) {
		return centre * random.nextDouble(5.0 / 6, 7.0 / 6);
	}

	private interface Job {

		CompletableFuture<Long> call(Jobs jobs, double heapShare, double millis);

	}

}
