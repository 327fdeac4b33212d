package io.github.backpressure.bench.drawn;

import java.util.Locale;
import java.util.Random;

import io.github.backpressure.bench.harness.Dependency;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Series;

/**
 * The parameters of one workload. Shares of the heap are of its maximum.
 *
 * @param number with the seed, decides everything else
 * @param shape what the jobs do
 * @param heapMegabytes the maximum heap
 * @param live the share of the heap that other data keeps live
 * @param light the share of the heap that a light job allocates
 * @param heavy the share of the heap that a heavy job allocates
 * @param garbage the part of its allocation that a job drops at once
 * @param heavyJobs the share of jobs that are heavy, where a kind grows
 * @param together whether the heavy jobs come in a row
 * @param waits how often a job waits
 * @param waitMillis the time of each wait
 * @param guarded whether the waits end in checkpoints
 * @param computeUnits the work of a computing job, in about milliseconds
 * @param bestCallers the number of callers at which the dependency gets most done
 * @param degradation what more callers do to the dependency
 */
record Draw(int number, Shape shape, int heapMegabytes, double live, double light, double heavy, double garbage,
		double heavyJobs, boolean together, int waits, double waitMillis, boolean guarded, double computeUnits,
		int bestCallers, Dependency.Degradation degradation) {

	/** The part by which each job's size and waits differ from the draw's, at most. */
	static final double JITTER = 0.1;

	/** A kind that allocates less for each job shows the gate next to nothing. */
	private static final int NEXT_TO_NOTHING_BYTES = 64 * 1024;

	/** The least share of the heap that a job allocates. */
	private static final double SMALLEST = 0.00001;

	private static final double MAX_GROWTH = 5000;

	/** The live heap of the application itself. */
	private static final double APPLICATION_MEGABYTES = 25;

	static Draw of(int number, Options options) {
		Random random = options.random("draw " + number);
		Shape shape = Shape.of(number);
		int heapMegabytes = (int) between(256, 4096, random);
		double live = between(0.02, 0.6, random);
		// Every draw can be done: one job at a time fits with room to spare.
		double largest = Math.min(0.4, 0.8 * room(heapMegabytes, live));
		// Below 0.5%, the heap would bound no pool of a usual size.
		double heavy = between(0.005, largest, random);
		double light = switch (shape) {
			case JUMP, TAIL, LATE_GUARDED, LATE_UNGUARDED ->
				heavy / between(2, Math.min(MAX_GROWTH, heavy / SMALLEST), random);
			case SHIFT, MIXED, BLOCKING, DOWNSTREAM -> between(SMALLEST, 0.001, random);
			case GARBAGE -> between(0.001, 0.4, random);
			case LONG_JOBS -> between(SMALLEST, largest, random);
		};
		// Chance alone often leaves 40 draws without a jump from next to nothing.
		if (shape == Shape.LATE_UNGUARDED && number % 20 == 5) {
			light = between(SMALLEST, NEXT_TO_NOTHING_BYTES / (1 + JITTER) / heapMegabytes / (1 << 20), random);
			heavy = Math.min(heavy, MAX_GROWTH * light);
		}
		double garbage = (shape == Shape.GARBAGE) ? 1 - between(0.001, 0.1, random) : between(0.01, 0.9, random);
		double heavyJobs = between(0.005, shape.waitsFirst() ? 1 : 0.3, random);
		boolean together = (shape == Shape.JUMP) || (shape.waitsFirst() && random.nextBoolean());
		double waitMillis = between((shape == Shape.LONG_JOBS) ? 1000 : 1, 3000, random);
		// Several waits take 2 s at most, so that a run stays short.
		int waits = (int) Math.max(1, Math.min(between(1, 17, random), 2000 / waitMillis));
		boolean guarded = shape.waitsFirst() ? shape == Shape.LATE_GUARDED : random.nextBoolean();
		Dependency.Degradation[] degradations = Dependency.Degradation.values();
		return new Draw(number, shape, heapMegabytes, live, light, heavy, garbage, heavyJobs, together, waits,
				waitMillis, guarded, between(1, 50, random), (int) between(2, 301, random),
				degradations[random.nextInt(degradations.length)]);
	}

	/** Returns the share of the heap that jobs can hold while a collector still copes. */
	double room() {
		return room(this.heapMegabytes, this.live);
	}

	double bytes(double heapShare) {
		return heapShare * this.heapMegabytes * (1 << 20);
	}

	@Override
	public String toString() {
		StringBuilder line = new StringBuilder("draw %d %s: heap %d MB, %s live; a job allocates %s"
			.formatted(this.number, label(this.shape), this.heapMegabytes, percent(this.live), size(this.light)));
		if (this.shape.grows()) {
			line.append(", %s of jobs %s %s".formatted(percent(this.heavyJobs), size(this.heavy),
					this.together ? "in a row" : "at random"));
		}
		if (this.shape.hasThreeKinds()) {
			line.append(" or %s, or computes %s ms".formatted(size(this.heavy), Series.format(this.computeUnits)));
		}
		line.append("; %s garbage; %d x %s ms %s".formatted(percent(this.garbage), this.waits,
				Series.format(this.waitMillis), this.guarded ? "guarded" : "unguarded"));
		if (this.shape == Shape.DOWNSTREAM) {
			line.append("; %s past %d callers".formatted(label(this.degradation), this.bestCallers));
		}
		return line.toString();
	}

	static String label(Enum<?> constant) {
		return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	private String size(double heapShare) {
		return Series.format(bytes(heapShare) / (1 << 20)) + " MB (" + percent(heapShare) + ")";
	}

	private static String percent(double share) {
		return Series.format(100 * share) + "%";
	}

	private static double room(int heapMegabytes, double live) {
		return 0.88 - live - APPLICATION_MEGABYTES / heapMegabytes;
	}

	/** Draws log-uniformly. */
	private static double between(double least, double most, Random random) {
		return least * Math.pow(most / least, random.nextDouble());
	}

}
