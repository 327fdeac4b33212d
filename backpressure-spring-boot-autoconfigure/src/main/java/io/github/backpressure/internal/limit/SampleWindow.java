package io.github.backpressure.internal.limit;

/**
 * Measures throughput under one limit, from the first tasks that start under it. By
 * Little's law it is their concurrency over the time that they take for each success.
 * Tasks that have not ended count with their time so far, so a starving one is not
 * overlooked. Guarded by the budget's lock.
 */
final class SampleWindow {

	/** The part of a window's tasks that need not end, or the slowest set the pace. */
	private static final double STRAGGLERS = 0.25;

	private final int capacity;

	private int started;

	private int ended;

	private int succeeded;

	private double concurrencySum;

	/** The time that its tasks have run so far, in nanoseconds. */
	private double taskNanos;

	private long updatedAt;

	SampleWindow(int capacity) {
		this.capacity = capacity;
	}

	/** Adds a task that starts as one of so many, and returns false if it is full. */
	boolean onStart(int concurrency, long now) {
		if (this.started == this.capacity) {
			return false;
		}
		advance(now);
		this.started++;
		this.concurrencySum += concurrency;
		return true;
	}

	void onEnd(boolean succeeded, long now) {
		advance(now);
		this.ended++;
		this.succeeded += succeeded ? 1 : 0;
	}

	void advance(long now) {
		this.taskNanos += (double) (this.started - this.ended) * (now - this.updatedAt);
		this.updatedAt = now;
	}

	int started() {
		return this.started;
	}

	boolean isComplete() {
		if (allFailed() && this.ended < this.started) {
			return false;
		}
		return this.started == this.capacity && this.started - this.ended <= STRAGGLERS
				* Math.min(this.capacity, this.concurrencySum / this.started);
	}

	boolean allFailed() {
		return this.succeeded == 0;
	}

	Sample result() {
		// Failures tend to be quick, so a task that has not ended counts as a success.
		double successes = Math.max(0.5, this.started - this.ended + this.succeeded);
		double concurrency = this.concurrencySum / this.started;
		return new Sample(concurrency, concurrency * successes / Math.max(1, this.taskNanos));
	}

	/**
	 * One point of the curve of throughput over concurrency.
	 *
	 * @param concurrency how many tasks were running, on average
	 * @param throughput the successes a nanosecond; never zero, so that it has a
	 * logarithm
	 */
	record Sample(double concurrency, double throughput) {

		/** Returns the nanoseconds that tasks run for each success. */
		double cost() {
			return this.concurrency / this.throughput;
		}

	}

}
