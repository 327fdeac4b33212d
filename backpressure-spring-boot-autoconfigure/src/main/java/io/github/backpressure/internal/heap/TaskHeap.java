package io.github.backpressure.internal.heap;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * What one task has allocated, step by step, and how much of it is live. It teaches its
 * {@link KindHeap}. The task's lock guards it, and other tasks read its volatile fields.
 */
public final class TaskHeap {

	/** A task is small if 16 like it fit in an eighth of the heap. */
	private static final double SMALL = 1.0 / 128;

	/** Under this part of the heap, what tasks hold is lost among other survivors. */
	static final double NOISE = 1.0 / 20;

	/** Fewer bytes than this are a call's own objects, and no data. */
	private static final int NEGLIGIBLE = 4096;

	/** Longer than a task takes to begin on its input. */
	private static final long MAX_UNUSED_NANOS = TimeUnit.SECONDS.toNanos(1);

	final KindHeap kind;

	final double smallBytes;

	private final double noiseBytes;

	/** No task of its kind had ended when it began, so it may load classes. */
	private final boolean cold;

	volatile long allocated;

	/** The bytes that clients may read for it ahead of what they deliver. */
	private volatile long readAhead;

	/** They have begun to, so that a pause does not stop those bytes. */
	private volatile boolean arriving;

	/** The input of the present step or guarded wait. */
	long input;

	private boolean awaitsResult;

	private volatile int stage;

	/** The last ended stage that doubled its bytes, and the bytes that it had then. */
	private int doubledIn;

	private long doubledTo;

	/** The largest of its steps that had a small input, the present one included. */
	volatile long largestStep;

	private long largestResult = -1;

	/** For each stage, its largest input and then its largest ratio of a step to one. */
	private double @Nullable [] stages;

	private long allocatedAtCollection;

	/** Its part of what the last collection found live. */
	private double liveAtCollection;

	/** Upper bound, in bytes, on what it really held then. */
	private double mostAtCollection;

	/** The most that a collection found live, or -1 if none could tell. */
	private double peakLive = -1;

	/** The bytes that it is charged, and those that it may come to hold. */
	volatile double charged;

	volatile double eventual;

	volatile double heldWhenCharged;

	boolean listedGrowing;

	/** For how long it has been an outlier that did not double, and what it held then. */
	private long unusedNanos;

	private double heldWhenKept;

	public TaskHeap(KindHeap kind, double maxHeap) {
		this.kind = kind;
		this.smallBytes = SMALL * maxHeap;
		this.noiseBytes = NOISE * maxHeap;
		this.cold = !kind.isKnown();
	}

	/** Counts bytes that the task has allocated, or that were allocated for it. */
	@SuppressWarnings("NonAtomicVolatileUpdate")
	public void add(long bytes) {
		this.allocated += bytes;
		long step = this.allocated - this.input;
		if (this.awaitsResult) {
			this.largestResult = Math.max(this.largestResult, step);
		}
		else if (this.input <= this.smallBytes) {
			this.largestStep = Math.max(this.largestStep, step);
		}
		else {
			double[] stages = (this.stages != null) ? this.stages : new double[2 * KindHeap.STAGES];
			stages[2 * row()] = (double) this.input;
			stages[2 * row() + 1] = Math.max(stages[2 * row() + 1], (double) step / this.input);
			this.stages = stages;
		}
	}

	@SuppressWarnings("NonAtomicVolatileUpdate")
	public void addReadAhead(long bytes) {
		this.readAhead += bytes;
		this.arriving &= this.readAhead > 0;
	}

	public void beginArriving() {
		this.arriving = this.readAhead > 0;
	}

	public long readAhead() {
		return this.readAhead;
	}

	/** Returns the bytes that may arrive even while the task is paused. */
	public long arriving() {
		return this.arriving ? this.readAhead : 0;
	}

	/** Returns its bytes so far, with those that will arrive whatever it does. */
	long received() {
		return this.allocated + arriving();
	}

	/** Returns its bytes so far, with all that clients may read ahead. */
	long requested() {
		return this.allocated + this.readAhead;
	}

	/**
	 * Returns whether the task has taken in more than a client's buffers would hold, and
	 * is not known to be past the stage in which its kind takes in most.
	 */
	boolean isGrowing() {
		int last = this.kind.lastDoubling;
		return requested() > this.smallBytes / 8 && (this.stage <= last || lastDoubling() > last);
	}

	/** Returns the last stage by whose end the task had doubled its bytes. */
	private int lastDoubling() {
		return (this.allocated >= 2 * this.doubledTo) ? this.stage : this.doubledIn;
	}

	/** Begins a step, or a guarded wait. */
	public void beginStep(boolean awaitsResult) {
		this.input = this.allocated;
		this.awaitsResult = awaitsResult;
		if (!awaitsResult) {
			// The stage may end before the step's bytes are read.
			add(0);
		}
	}

	@SuppressWarnings("NonAtomicVolatileUpdate")
	public void beginStage() {
		if (lastDoubling() == this.stage) {
			this.doubledIn = this.stage;
			this.doubledTo = this.allocated;
		}
		this.stage++;
	}

	public int stage() {
		return this.stage;
	}

	int row() {
		return Math.min(this.stage, KindHeap.STAGES - 1);
	}

	/** Teaches the kind what the task, which has ended, has shown. */
	public void teachKind(long millis) {
		KindHeap kind = this.kind;
		boolean accepted = kind.accepts(this.cold && this.allocated < this.noiseBytes);
		if (accepted) {
			kind.steps.record((double) this.largestStep, millis);
			kind.total.record((double) this.allocated, millis);
			if (this.largestResult >= 0) {
				kind.results.record((double) this.largestResult, millis);
			}
		}
		if (!this.cold) {
			teachStages(KindHeap.STAGES, millis);
		}
		boolean amongLargest = 4.0 * this.allocated >= kind.total.largest.value();
		if (amongLargest && !this.cold) {
			kind.lastDoubling = lastDoubling();
		}
		// The live part needs a collection late in the run.
		if (amongLargest && this.peakLive >= 0 && 2 * this.allocatedAtCollection >= this.allocated) {
			kind.recordKeep(this.peakLive / Math.max(1, this.allocatedAtCollection), (double) this.allocated);
		}
		if (accepted) {
			kind.recordHeld((double) this.allocated, millis);
		}
	}

	/** Teaches its stages so far, and its present input for those from the given one. */
	private void teachStages(int presentFrom, long millis) {
		double[] stages = this.stages;
		for (int i = 0; stages != null && i < KindHeap.STAGES; i++) {
			double input = (i < presentFrom) ? stages[2 * i] : (double) this.input;
			double ratio = stages[2 * i + 1];
			this.kind.inputs.updateAndGet(i, (peak) -> peak.with(input, millis));
			this.kind.ratios.updateAndGet(i, (peak) -> peak.with(ratio, millis));
		}
	}

	/** The largest input so far is only a sample, so up to twice that is no surprise. */
	boolean isOutlier() {
		return this.input > this.smallBytes && this.input > 2 * this.kind.inputs.get(row()).value();
	}

	/**
	 * Counts time for which room has been kept for the task. An outlier that leaves the
	 * room unused may never end, so its kind learns its size without waiting for that.
	 */
	public void noteKept(long nanos, long millis) {
		boolean unused = isOutlier() && held() <= 2 * this.heldWhenKept;
		this.unusedNanos = unused ? this.unusedNanos + nanos : 0;
		this.heldWhenKept = unused ? this.heldWhenKept : held();
		if (this.unusedNanos >= MAX_UNUSED_NANOS) {
			teachStages(row(), millis);
		}
	}

	/**
	 * Takes the task's part of what a collection found live.
	 * @param liveBytes what all tasks together may hold
	 * @param kindBytes what the running tasks of its kind have allocated
	 */
	public void onCollection(double liveBytes, double kindBytes) {
		this.mostAtCollection = Math.min(liveBytes, mostHeld());
		// The base drifts as classes and threads are added, though not with garbage.
		double drift = Math.min(NOISE * kindBytes, this.noiseBytes);
		double part = Math.max(0, liveBytes - drift) / Math.max(1, kindBytes);
		this.liveAtCollection = Math.min(this.mostAtCollection, part * this.allocated);
		this.allocatedAtCollection = this.allocated;
		if (kindBytes > this.noiseBytes || this.peakLive >= 0) {
			this.peakLive = Math.max(this.peakLive, this.liveAtCollection);
		}
	}

	/** Returns all the bytes that the task has allocated so far. */
	public long allocated() {
		return this.allocated;
	}

	/** Returns an upper bound on the bytes that the task holds now. */
	public double mostHeld() {
		return this.mostAtCollection + (this.allocated - this.allocatedAtCollection);
	}

	/** Returns the bytes that the task is thought to hold now. */
	public double held() {
		return heldAt((double) this.allocated);
	}

	/** Returns what it holds, less the part that its own past shows to be garbage. */
	double retained() {
		return (this.allocatedAtCollection < this.noiseBytes) ? held()
				: Math.min(held(), this.liveAtCollection * this.allocated / this.allocatedAtCollection);
	}

	double heldAt(double allocated) {
		return this.liveAtCollection + this.kind.live(Math.max(allocated, (double) this.allocated))
				- this.kind.live((double) this.allocatedAtCollection);
	}

	/** Returns whether the task holds little, and its kind usually does. */
	public boolean isSmall() {
		return heldAt(this.kind.total.typical) <= this.smallBytes;
	}

	/** Returns whether neither the task nor its kind has shown that it handles data. */
	public boolean handlesNoData() {
		return isNegligible(this.kind.total, NEGLIGIBLE) && this.allocated < 16 * NEGLIGIBLE;
	}

	/**
	 * Returns the same of the results that it waits for.
	 * @param opaque whether they come from a call that may return anything
	 */
	public boolean receivesNoData(boolean opaque) {
		return isNegligible(this.kind.results, opaque ? NEGLIGIBLE / 4 : NEGLIGIBLE);
	}

	private boolean isNegligible(Sizes sizes, int bytes) {
		return !sizes.isEmpty() && sizes.typical < bytes && sizes.largest.value() < this.smallBytes;
	}

}
