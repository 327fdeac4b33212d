package io.github.backpressure.internal.heap;

/**
 * What the tasks of one kind allocate, garbage included. A <em>step</em> runs from the
 * start or a checkpoint to the next checkpoint or the end. Guarded by the budget's lock.
 */
public final class KindHeap {

	/** Whole tasks. */
	public final Distribution total = new Distribution();

	public final Distribution firstStep = new Distribution();

	/** The part of the first step that follows an unguarded wait. */
	final Distribution lateInFirstStep = new Distribution();

	/** The part of a later step that follows an unguarded wait. */
	final Distribution lateInLaterSteps = new Distribution();

	/** What is allocated during a guarded wait for a result. */
	public final Distribution results = new Distribution();

	final StepTable laterSteps = new StepTable();

	/** The part of what a task allocates that is live at its peak. */
	private volatile double keep = 1;

	private double lastKeepSample;

	/**
	 * The largest allocation, in bytes, that it holds for. What is beyond may all be
	 * live.
	 */
	private volatile double keepRange;

	public double keep() {
		return this.keep;
	}

	/** Returns the bytes that a task holds which has allocated so many. */
	public double live(double allocatedBytes) {
		return allocatedBytes - (1 - this.keep) * Math.min(allocatedBytes, this.keepRange);
	}

	/** Takes the higher of two samples, as one collection may have missed a peak. */
	void recordKeep(double sample, double allocatedBytes) {
		this.keepRange = Math.max(this.keepRange, 2 * allocatedBytes);
		this.keep = Math.min(1, Math.max(sample, this.lastKeepSample));
		this.lastKeepSample = sample;
	}

	public boolean isKnown() {
		return !this.total.isEmpty();
	}

	/** Returns the most bytes that a task has held. */
	public double peakBytes() {
		return live(this.total.largest());
	}

	public Allocation stored() {
		// Without a sample it is not known how much comes late, so all of it may.
		Distribution late = this.lateInFirstStep.isEmpty() ? this.firstStep : this.lateInFirstStep;
		return new Allocation(this.total.mean(), this.total.largest(), late.mean(), late.largest(), this.keep);
	}

	public void restore(Allocation stored, long now) {
		this.total.restore(stored.bytes(), stored.largestBytes(), now);
		this.firstStep.restore(stored.bytes(), stored.bytes(), now);
		this.lateInFirstStep.restore(stored.lateBytes(), stored.largestLateBytes(), now);
		recordKeep(stored.keep(), stored.bytes());
	}

}
