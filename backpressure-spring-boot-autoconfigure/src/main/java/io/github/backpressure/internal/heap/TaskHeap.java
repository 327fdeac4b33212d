package io.github.backpressure.internal.heap;

import org.jspecify.annotations.Nullable;

/**
 * What one task has allocated, step by step, and how much of it is live. It teaches its
 * {@link KindHeap}. Guarded by the budget's lock.
 */
public final class TaskHeap {

	/** Under this part of the heap, what tasks hold is lost among other survivors. */
	public static final double NOISE = 1.0 / 20;

	/** A step has been watched if no gap between two looks was over this part of it. */
	private static final double MAX_GAP = 0.25;

	/** A task that is this many times the largest of its kind may be of any size. */
	private static final int OUTLIER = 2;

	final KindHeap kind;

	/** No task of its kind had ended when it began. */
	private boolean cold;

	/** All bytes that it has allocated so far. */
	public long allocated;

	/** The thread's count of bytes when the task began, or -1 where it has none. */
	public long counterAtStart = -1;

	private boolean inFirstStep = true;

	private int stage;

	/** The next step begins a stage. */
	private boolean stageEnded;

	private boolean firstInStage;

	/** The value of {@link #allocated} when the step or the guarded wait began. */
	private long stepFrom;

	/** Its value when the task was first seen blocked in this step, or -1. */
	private long blockedFrom = -1;

	private long stepSince;

	private long lookedAt;

	private long longestGap;

	/** The bytes predicted for this step, or NaN. */
	private double stepForecast;

	/** For each stage, the bytes before its largest step, and that step's bytes + 1. */
	private long @Nullable [] largestSteps;

	/** What it allocated after a wait, for a flight recording. */
	private long lateBytes;

	private long allocatedAtCollection;

	/** Its part of what the last collection found live. */
	private double liveAtCollection;

	/** Upper bound, in bytes, on what it really held then. */
	private double mostAtCollection;

	/** The most that a collection found live, or -1 if none could tell. */
	private double peakLive = -1;

	public TaskHeap(KindHeap kind) {
		this.kind = kind;
	}

	public void start(long counter, long now) {
		this.counterAtStart = counter;
		this.cold = !this.kind.isKnown();
		beginStep(now);
	}

	/** Notes a look at the task's thread, after {@link #allocated} has been updated. */
	public void look(boolean blocked, long now) {
		if (this.blockedFrom >= 0) {
			return;
		}
		this.longestGap = Math.max(this.longestGap, now - this.lookedAt);
		this.lookedAt = now;
		this.blockedFrom = blocked ? this.allocated : -1;
		if (this.inFirstStep) {
			this.kind.firstStep.recordSoFar((double) this.allocated);
		}
	}

	/** Ends the step, at a checkpoint, a guarded wait or the end of the task. */
	public void endStep(double maxHeap, long now) {
		long step = stepBytes();
		boolean provisional = isProvisional(maxHeap);
		// A virtual thread's bytes are shared out, so it is not known when it took them.
		boolean watched = this.counterAtStart >= 0 && this.longestGap <= MAX_GAP * (now - this.stepSince);
		if (this.blockedFrom >= 0 && watched) {
			recordLate(this.allocated - this.blockedFrom, provisional, now);
		}
		else if (this.inFirstStep && step > OUTLIER * this.kind.firstStep.largest() && !late().isEmpty()) {
			recordLate(step, provisional, now);
		}
		if (this.inFirstStep) {
			this.kind.firstStep.record((double) step, provisional, now);
			this.inFirstStep = false;
		}
		else {
			long[] steps = (this.largestSteps != null) ? this.largestSteps : new long[2 * StepTable.STAGES];
			this.largestSteps = steps;
			this.lateBytes += step;
			if (step >= steps[2 * this.stage + 1]) {
				steps[2 * this.stage] = this.stepFrom;
				steps[2 * this.stage + 1] = step + 1;
			}
		}
		this.stepFrom = this.allocated;
	}

	private void recordLate(long bytes, boolean provisional, long now) {
		late().record((double) bytes, provisional, now);
		this.lateBytes = this.inFirstStep ? bytes : this.lateBytes;
	}

	public void beginStep(long now) {
		this.stepFrom = this.allocated;
		this.blockedFrom = -1;
		this.stepSince = now;
		this.lookedAt = now;
		this.longestGap = 0;
		this.firstInStage = this.stageEnded && this.stage < StepTable.STAGES - 1;
		this.stage += this.firstInStage ? 1 : 0;
		this.stageEnded = false;
		this.stepForecast = this.inFirstStep ? 0 : this.kind.laterSteps.predict(this.stage, this.allocated);
	}

	public void endStage() {
		this.stageEnded = true;
	}

	/** Returns whether this step is the first of its stage, and so not part of a loop. */
	public boolean isFirstInStage() {
		return this.firstInStage;
	}

	/** Ends a guarded wait during which a result was allocated. */
	public void endResult(double maxHeap, long now) {
		this.kind.results.record((double) stepBytes(), isProvisional(maxHeap), now);
		this.stepFrom = this.allocated;
	}

	/** Teaches the kind what only a whole task can show. */
	public void finish(double maxHeap, long now) {
		long[] steps = this.largestSteps;
		for (int stage = 0; steps != null && !isProvisional(maxHeap) && stage < StepTable.STAGES; stage++) {
			if (steps[2 * stage + 1] > 0) {
				this.kind.laterSteps.record(stage, steps[2 * stage], steps[2 * stage + 1] - 1, now);
			}
		}
		this.kind.total.record((double) this.allocated, isProvisional(maxHeap), now);
		// The ratio matters for large tasks, and needs a collection late in their run.
		if (this.peakLive >= 0 && 2 * this.allocatedAtCollection >= this.allocated
				&& 4.0 * this.allocated >= this.kind.total.largest()) {
			this.kind.recordKeep(this.peakLive / Math.max(1, this.allocatedAtCollection), (double) this.allocated);
		}
	}

	private boolean isProvisional(double maxHeap) {
		return this.cold && this.allocated < NOISE * maxHeap;
	}

	/**
	 * Takes the task's part of what a collection found live.
	 * @param part the part of its kind's allocation that may be live
	 * @param most upper bound, in bytes, on what all tasks together held
	 * @param telling whether its kind had allocated enough to learn from
	 */
	void onCollection(double part, double most, boolean telling) {
		this.mostAtCollection = Math.min(most, mostHeld());
		this.liveAtCollection = Math.min(this.mostAtCollection, part * this.allocated);
		this.allocatedAtCollection = this.allocated;
		if (telling || this.peakLive >= 0) {
			this.peakLive = Math.max(this.peakLive, this.liveAtCollection);
		}
	}

	public double allocatedSinceCollection() {
		return (double) (this.allocated - this.allocatedAtCollection);
	}

	/** Returns an upper bound on the bytes that the task holds now. */
	public double mostHeld() {
		return this.mostAtCollection + allocatedSinceCollection();
	}

	/** Returns the bytes that the task is thought to hold now. */
	public double held() {
		return heldAt((double) this.allocated);
	}

	private double heldAt(double allocated) {
		return this.liveAtCollection + this.kind.live(allocated) - this.kind.live((double) this.allocatedAtCollection);
	}

	public long stepBytes() {
		return this.allocated - this.stepFrom;
	}

	public long stepSince() {
		return this.stepSince;
	}

	public long lateBytes() {
		return this.lateBytes;
	}

	public boolean hasPassedCheckpoint() {
		return !this.inFirstStep;
	}

	/** Returns whether the task has outgrown its kind, or is about to. */
	public boolean outgrowsKind() {
		return byNextCheckpoint() > OUTLIER * this.kind.total.largest() + StepTable.MIN_BYTES;
	}

	/** Returns whether nothing is known of the size of this step. */
	public boolean isUnpredictable() {
		return !this.kind.isKnown() || Double.isNaN(this.stepForecast);
	}

	/** Returns the bytes that the task is expected to hold at its next checkpoint. */
	public double expected() {
		return heldAt(byNextCheckpoint());
	}

	/**
	 * Returns the bytes that the task is expected to add before it ends, if each stage is
	 * one step, or NaN if that is not known.
	 */
	public double bytesToEnd() {
		return isUnpredictable() ? Double.NaN
				: heldAt(this.kind.laterSteps.predictEnd(this.stage, this.allocated)) - held();
	}

	private double byNextCheckpoint() {
		// The forecast from a task's own input stands, unless its kind allocates before
		// it waits.
		boolean mostlyDone = this.blockedFrom >= 0 && !late().isEmpty()
				&& (this.inFirstStep || late().largest() < StepTable.MIN_BYTES);
		double until = mostlyDone ? this.blockedFrom + late().expected()
				: this.stepFrom + (this.inFirstStep ? this.kind.firstStep.expected() : this.stepForecast);
		return (until > this.allocated) ? until : (double) this.allocated;
	}

	/** Returns what tasks allocate after an unguarded wait in a step like this one. */
	public Distribution late() {
		return this.inFirstStep ? this.kind.lateInFirstStep : this.kind.lateInLaterSteps;
	}

}
