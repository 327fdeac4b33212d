package io.github.backpressure.bench.admission;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Work;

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

	private Batch computing() {
		return batch("computing", 400, 0, 4, (jobs, share, units) -> jobs.compute(units));
	}

	private Batch waiting() {
		return batch("waiting", 2500, 0, 30, (jobs, share, millis) -> jobs.block(millis));
	}

	private Batch holding() {
		return batch("holding", 100, HEAVY, 60, Jobs::hold);
	}

	Scenario shift() {
		return Scenario.phases(computing(), waiting(), holding());
	}

	Scenario jump() {
		return batch("jump", 1500, LIGHT, 40, Jobs::hold).then(batch("jump", 80, HEAVY, 40, Jobs::hold));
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

	Scenario downstream() {
		int knee = knee();
		double millis = near(20, random("downstream"));
		return batch(knee * 110, () -> (jobs) -> jobs.callDownstream(knee, millis));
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

	private Random random(String name) {
		return this.options.random(name);
	}

	private static double near(double centre, Random random) {
		return centre * random.nextDouble(5.0 / 6, 7.0 / 6);
	}

	private interface Job {

		CompletableFuture<Long> call(Jobs jobs, double heapShare, double millis);

	}

}
