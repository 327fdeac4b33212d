package io.github.backpressure.internal.heap;

import java.util.Collections;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * What the tasks of one kind allocate, garbage included. A <em>step</em> runs from the
 * start or a checkpoint to the next checkpoint or the end, and its <em>input</em> is all
 * that the task has allocated before. A <em>stage</em> lasts from one guarded wait to the
 * next. One thread at a time teaches, and any may read.
 */
public final class KindHeap {

	/** Later stages count as the last of these. */
	static final int STAGES = 16;

	/** Whole tasks. */
	volatile Sizes total = new Sizes();

	/**
	 * What whole tasks held, as judged when each ended. It is only for showing: the
	 * gate's figures follow each new sample of the live part, and so they jump.
	 */
	private volatile Sizes held = new Sizes();

	/** The largest step of a task that had a small input. */
	volatile Sizes steps = new Sizes();

	/** The most that a task allocated in one guarded wait for a result. */
	volatile Sizes results = new Sizes();

	/** For each stage, the largest input that was not small. */
	final AtomicReferenceArray<Peak> inputs = noPeaks();

	/** For each stage, the largest ratio of a step to such an input. */
	final AtomicReferenceArray<Peak> ratios = noPeaks();

	/** The last stage that doubled the bytes of one of its largest tasks. */
	volatile int lastDoubling = Integer.MAX_VALUE;

	/** Only the first tasks have ended, whose bytes may have gone on loading classes. */
	private boolean provisional = true;

	/** The part of what a task allocates that is live at its peak. */
	private volatile double keep = 1;

	private double lastKeep;

	/** The running mean of that part, over so many samples. */
	private double meanKeep = 1;

	private int keepSamples;

	/** The bytes for which that part is known. What is beyond may all be live. */
	private volatile double keepRange;

	private static AtomicReferenceArray<Peak> noPeaks() {
		return new AtomicReferenceArray<>(Collections.nCopies(STAGES, Peak.NONE).toArray(Peak[]::new));
	}

	/** Returns whether a task's sizes count. The first certain ones replace the rest. */
	boolean accepts(boolean provisional) {
		if (this.provisional && !provisional) {
			this.provisional = false;
			this.total = new Sizes();
			this.steps = new Sizes();
			this.results = new Sizes();
			this.held = new Sizes();
		}
		return this.provisional == provisional;
	}

	/** Takes the higher of two samples, as one collection may have missed a peak. */
	void recordKeep(double sample, double allocatedBytes) {
		this.keepRange = Math.max(this.keepRange, 2 * allocatedBytes);
		this.keep = Math.min(1, Math.max(sample, this.lastKeep));
		this.lastKeep = sample;
		this.keepSamples = Math.min(Sizes.SPAN, this.keepSamples + 1);
		this.meanKeep += (this.keep - this.meanKeep) / this.keepSamples;
	}

	void recordHeld(double allocatedBytes, long millis) {
		this.held.record(live(allocatedBytes, this.meanKeep), millis);
	}

	/** Returns the bytes that a task holds which has allocated so many. */
	double live(double allocatedBytes) {
		return live(allocatedBytes, this.keep);
	}

	private double live(double allocatedBytes, double keep) {
		return allocatedBytes - (1 - keep) * Math.min(allocatedBytes, this.keepRange);
	}

	public double keep() {
		return this.keep;
	}

	public boolean isKnown() {
		return !this.total.isEmpty();
	}

	/** Returns the bytes that a task holds on average. */
	public double meanBytes() {
		return live(this.total.mean);
	}

	/** Returns the most bytes that a task has held. */
	public double peakBytes() {
		return live(this.total.largest.value());
	}

	public double reportedMeanBytes() {
		return this.held.mean;
	}

	public double reportedPeakBytes() {
		return this.held.largest.value();
	}

	public Allocation stored() {
		return new Allocation(this.total.mean, this.total.largest, this.keep);
	}

	/** Starts from stored figures, which count as one sample. */
	public void restore(Allocation stored, long millis) {
		accepts(false);
		this.total.record(stored.bytes(), millis);
		this.total.largest = stored.largest();
		this.steps.record(stored.bytes(), millis);
		recordKeep(stored.keep(), stored.bytes());
		Peak largest = stored.largest();
		recordHeld(stored.bytes(), millis);
		this.held.largest = new Peak(live(largest.value()), live(largest.recent()), largest.sinceMillis());
	}

}
