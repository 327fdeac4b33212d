package io.github.backpressure.internal.heap;

/**
 * The bytes that the tasks of a kind allocate in one part of their run. One thread at a
 * time records, and any may read.
 */
final class Sizes {

	/** Enough samples for one large task in a hundred to show in the variance. */
	static final int SPAN = 128;

	private volatile int samples;

	private double variance;

	private double last;

	volatile double mean;

	/** The geometric mean of the latest samples, which a few large ones hardly move. */
	volatile double typical;

	/**
	 * The bytes to plan with: the mean plus a standard deviation, or the lesser of the
	 * last two samples, since large tasks often come in a row.
	 */
	volatile double expected;

	volatile Peak largest = Peak.NONE;

	@SuppressWarnings("NonAtomicVolatileUpdate")
	void record(double bytes, long millis) {
		this.samples = Math.min(SPAN, this.samples + 1);
		double deviation = bytes - this.mean;
		this.mean += deviation / this.samples;
		this.variance = (1 - 1.0 / this.samples) * (this.variance + deviation * deviation / this.samples);
		this.typical = (this.typical + 1) * Math.pow((bytes + 1) / (this.typical + 1), 1 / Math.sqrt(this.samples)) - 1;
		this.largest = this.largest.with(bytes, millis);
		this.expected = Math.max(Math.min(this.last, bytes),
				Math.min(this.largest.value(), this.mean + Math.sqrt(this.variance)));
		this.last = bytes;
	}

	boolean isEmpty() {
		return this.samples == 0;
	}

}
