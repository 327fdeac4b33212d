package io.github.backpressure.constraint;

/** A sum of what running tasks count for. Guarded by the budget's lock. */
final class Tally {

	/**
	 * What a fresh task counts as while it is about to block, as its kind does. Were it a
	 * whole core, waking a thread to see it block would cost more than the task.
	 */
	private static final double BRIEF_SHARE = 0.25;

	private double meteredCores;

	/** Those of virtual threads. */
	private double unmeteredCores;

	private long bytes;

	private long knownBytes;

	/** This and the two below are of busy tasks, which are never subtracted. */
	private double coresNow;

	private double unseenBytes;

	private long blockingSoonNanos = -1;

	/** Works out what a task counts for. It must not be part of a sum meanwhile. */
	static void assess(TrackedTask task, double maxHeap, long now) {
		task.cores = coresOf(task, task.age(now));
		task.knownBytes = (long) Math.min(maxHeap, HeapCharge.evidence(task));
		task.bytes = Math.max(task.knownBytes, (long) HeapCharge.guess(task, maxHeap, now));
	}

	/**
	 * A task counts as a whole core until it is seen to block, or a burst would
	 * overshoot.
	 */
	private static double coresOf(TrackedTask task, long age) {
		if (task.stated().statesCores()) {
			return Math.max(task.stated().cores(), task.share);
		}
		if (task.fresh) {
			return (age < Kind.NOTABLE_CPU_NANOS && task.kind.blocksAtOnce()) ? BRIEF_SHARE : 1;
		}
		return Math.max(task.kind.lateShare(), task.share);
	}

	void add(TrackedTask task) {
		add(task, 1);
	}

	void subtract(TrackedTask task) {
		add(task, -1);
	}

	private void add(TrackedTask task, int sign) {
		if (isMetered(task)) {
			this.meteredCores += sign * task.cores;
		}
		else {
			this.unmeteredCores += sign * task.cores;
		}
		this.bytes += sign * task.bytes;
		this.knownBytes += sign * task.knownBytes;
	}

	/** Adds a task that is using a core, and may be about to grow or to block. */
	void addBusy(TrackedTask task, double maxHeap, long now) {
		add(task);
		boolean learned = !task.stated().statesCores();
		if (learned && isMetered(task)) {
			this.coresNow += task.fresh ? task.cores : 1;
		}
		this.unseenBytes += Math.max(0, HeapCharge.reach(task, maxHeap, now) - task.knownBytes);
		if (learned && task.fresh && task.kind.isMostlyBlocking()) {
			// One that is overdue may never block, and is looked at ever less often.
			long age = task.age(now);
			long soon = Math.max((long) task.kind.earlyCpuNanos() - age, age / 8);
			this.blockingSoonNanos = (this.blockingSoonNanos < 0) ? soon : Math.min(this.blockingSoonNanos, soon);
		}
	}

	private static boolean isMetered(TrackedTask task) {
		return !task.started || task.cpuAtStart >= 0;
	}

	/** Adds a sum that has no busy tasks. */
	void add(Tally resting) {
		this.meteredCores += resting.meteredCores;
		this.unmeteredCores += resting.unmeteredCores;
		this.bytes += resting.bytes;
		this.knownBytes += resting.knownBytes;
	}

	void clear() {
		this.meteredCores = 0;
		this.unmeteredCores = 0;
		this.bytes = 0;
		this.knownBytes = 0;
	}

	/** Returns the outlook of a gate, if this is all tasks and the other its own. */
	Outlook toOutlook(Tally own, double cores, double foreignCores, double maxHeap, double baseBytes) {
		// On crowded cores every share shrinks, so their sum alone would never say full.
		double metered = Math.max(this.meteredCores, this.coresNow);
		// What virtual threads use is measured as foreign load, and must not count twice.
		double busyCores = metered + Math.max(this.unmeteredCores, foreignCores);
		return new Outlook(cores, busyCores, foreignCores, own.meteredCores + own.unmeteredCores, maxHeap, baseBytes,
				(double) this.bytes, (double) this.knownBytes, (double) own.bytes, this.unseenBytes,
				this.blockingSoonNanos);
	}

}
