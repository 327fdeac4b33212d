package io.github.backpressure.internal.limit;

/**
 * The first tasks that start under one limit. By Little's law, the throughput is their
 * concurrency over the time that they take for each success. Tasks that have not ended
 * count with their time so far, so a starving one is not overlooked.
 */
final class Cohort {

	private final int capacity;

	private int started;

	private int ended;

	private int failed;

	private double concurrencySum;

	/** The time that its tasks have run so far, in nanoseconds. */
	private double taskNanos;

	private long updatedAt;

	Cohort(int capacity) {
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
		this.failed += succeeded ? 0 : 1;
	}

	void advance(long now) {
		this.taskNanos += (double) (this.started - this.ended) * (now - this.updatedAt);
		this.updatedAt = now;
	}

	/** The last quarter of a round need not end, or the slowest would set the pace. */
	boolean isComplete() {
		return this.started == this.capacity && this.started - this.ended <= Math.min(this.capacity, concurrency()) / 4;
	}

	/** Returns the part of the ended tasks that failed. */
	double failures() {
		return (double) this.failed / Math.max(1, this.ended);
	}

	double concurrency() {
		return this.concurrencySum / this.started;
	}

	/** Returns the nanoseconds that tasks run for each success. */
	double cost() {
		// Failures tend to be quick, so a task that has not ended counts as a success.
		return Math.max(1, this.taskNanos) / Math.max(0.5, this.started - this.failed);
	}

}
