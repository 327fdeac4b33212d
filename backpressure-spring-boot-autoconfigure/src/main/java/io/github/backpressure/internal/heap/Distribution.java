package io.github.backpressure.internal.heap;

/** The bytes that the tasks of a kind allocate in one part of their run. */
public final class Distribution {

	/** Enough samples for one large task in a hundred to show in the variance. */
	private static final double MIN_WEIGHT = 1.0 / 128;

	/** The typical size follows a lasting change within a few dozen tasks. */
	private static final double MIN_TYPICAL_WEIGHT = 1.0 / 8;

	private final Tail tail = new Tail();

	/** The largest provisional sample since the last one that was not provisional. */
	private double provisionalTail;

	private long samples;

	private double mean;

	private double variance;

	private double logMean;

	private double typical;

	private double last;

	/**
	 * Adds a sample.
	 * @param provisional whether it may be the cost of loading classes, which is not to
	 * be remembered for hours
	 */
	void record(double bytes, boolean provisional, long now) {
		this.samples++;
		double weight = Math.max(MIN_WEIGHT, 1.0 / this.samples);
		double deviation = bytes - this.mean;
		this.mean += weight * deviation;
		this.variance = (1 - weight) * (this.variance + weight * deviation * deviation);
		this.logMean += Math.max(MIN_TYPICAL_WEIGHT, weight) * (Math.log1p(bytes) - this.logMean);
		this.typical = Math.expm1(this.logMean);
		this.last = bytes;
		this.provisionalTail = provisional ? Math.max(this.provisionalTail, bytes) : 0;
		if (!provisional) {
			this.tail.record(bytes, now);
		}
	}

	/** Notes what a task has allocated so far, as the next one may be alike. */
	void recordSoFar(double bytes) {
		this.last = Math.max(this.last, bytes);
	}

	/** Starts from stored figures, which count as one sample. */
	void restore(double usualBytes, double largestBytes, long now) {
		record(usualBytes, false, now);
		this.tail.record(largestBytes, now);
	}

	public boolean isEmpty() {
		return this.samples == 0;
	}

	double mean() {
		return this.mean;
	}

	/** Returns the geometric mean, which a few large samples hardly move. */
	public double typical() {
		return this.typical;
	}

	public double largest() {
		return Math.max(this.tail.value(), this.provisionalTail);
	}

	/**
	 * Returns the bytes to plan with: the mean plus a standard deviation, or the last
	 * sample, since large tasks often come in a row.
	 */
	public double expected() {
		return Math.max(this.last, Math.min(largest(), this.mean + Math.sqrt(this.variance)));
	}

}
