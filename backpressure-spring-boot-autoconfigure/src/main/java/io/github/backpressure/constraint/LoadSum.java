package io.github.backpressure.constraint;

/** What one task counts for, or the sum of that. Guarded by the budget's lock. */
final class LoadSum {

	/** The cores in use at this moment. */
	double busyCores;

	/** The part of them that virtual threads use, which shows as foreign load too. */
	double unmeteredCores;

	/** The cores in use on average. */
	double meanCores;

	/** The heap that is held, or expected to be by the next checkpoint. */
	double bytes;

	/** The same with room to grow unasked, as a part of the room that tasks have. */
	double exposure;

	/** The tasks that have waited far longer than their kind does. */
	int overdue;

	/** Their room to grow, as a part of the room that tasks have. */
	double overdueGrowth;

	/** The heap that tasks hold which are paused for more. */
	double pausedBytes;

	int pausedForHeap;

	/** The heap of small tasks. A large one counts as the largest small one would. */
	double smallBytes;

	/** The tasks that have passed a checkpoint, and so may ask for more heap. */
	int pausable;

	void add(LoadSum other, int sign) {
		this.busyCores += sign * other.busyCores;
		this.unmeteredCores += sign * other.unmeteredCores;
		this.meanCores += sign * other.meanCores;
		this.bytes += sign * other.bytes;
		this.exposure += sign * other.exposure;
		this.overdue += sign * other.overdue;
		this.overdueGrowth += sign * other.overdueGrowth;
		this.pausedBytes += sign * other.pausedBytes;
		this.smallBytes += sign * other.smallBytes;
		this.pausedForHeap += sign * other.pausedForHeap;
		this.pausable += sign * other.pausable;
	}

	void clear() {
		add(this, -1);
	}

	double cores() {
		return Math.max(this.busyCores, this.meanCores);
	}

}
