package io.github.backpressure.constraint;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Splits what each garbage collection leaves between the running tasks and the
 * <em>base</em>, which is the heap that is live outside them. Guarded by the budget's
 * lock.
 */
final class LiveHeap {

	/** Under this part of the heap, what tasks hold is lost among other survivors. */
	static final double NOISE = 1.0 / 20;

	/**
	 * By so much of the heap the base drifts unseen, as classes and threads are added.
	 */
	private static final double DRIFT = 1.0 / 50;

	/** A collector that is kept busy cleans the old generation within this time. */
	private static final long TROUGH_PERIOD = TimeUnit.SECONDS.toNanos(5);

	/** What has not been freed for several of these is more likely data than garbage. */
	private static final double GARBAGE_HALF_LIFE = TimeUnit.MINUTES.toNanos(5);

	private final double maxHeap;

	/** Takes all that ended tasks may have left for garbage, until it is seen to go. */
	private final Floor certain = new Floor();

	/** Forgets that garbage in time. Tasks are charged for all that is above it. */
	private final Floor likely = new Floor();

	private double lastUsed;

	/** The fewest bytes that collections left outside tasks, in this period. */
	private double trough;

	private double previousTrough = Double.MAX_VALUE;

	private long troughSince;

	private long collectedAt;

	LiveHeap(double maxHeap, double usedBytes, long now) {
		this.maxHeap = maxHeap;
		this.trough = usedBytes;
		// What is in use at first includes garbage, so the first collection replaces it.
		this.troughSince = now - 2 * TROUGH_PERIOD;
		this.collectedAt = now;
	}

	double base() {
		return Math.max(this.likely.bytes, Math.min(this.trough, this.previousTrough));
	}

	/** Returns the bytes that tasks may take together. Light work always has some. */
	double room(double threshold) {
		double base = base();
		double least = Math.min(NOISE * this.maxHeap, (this.maxHeap - base) / 2);
		return Math.max(1, Math.max(threshold * this.maxHeap - base, least));
	}

	double max() {
		return this.maxHeap;
	}

	/** Takes a reading of the heap in use, which is an upper bound on all the figures. */
	void limitTo(double usedBytes) {
		this.certain.limitTo(usedBytes);
		this.likely.limitTo(usedBytes);
		this.trough = Math.min(this.trough, usedBytes);
	}

	void onEnd(TaskHeap task) {
		this.certain.garbage += task.mostHeld();
		this.likely.garbage += task.mostHeld();
	}

	/** Charges the tasks for what a collection left. They were last read before it. */
	void apportion(GarbageCollection collection, List<Permit> tasks) {
		double used = (double) collection.usedAfter();
		// What had passed for base may be garbage that has now gone.
		if (collection.full() || this.lastUsed - used > NOISE * this.maxHeap) {
			this.likely.bytes = this.certain.bytes;
			this.likely.garbage = this.certain.garbage;
		}
		this.lastUsed = used;
		// Where the base has shrunk, tasks are taken to hold what they were thought to.
		if (used < this.likely.bytes) {
			limitTo(Math.max(0, used - tasks.stream().mapToDouble((task) -> task.heap.held()).sum()));
		}
		double live = used - this.likely.bytes;
		// It is not known which kind holds the bytes, so each is charged as if it did.
		Map<Kind, Long> allocatedByKind = new IdentityHashMap<>();
		tasks.forEach((task) -> allocatedByKind.merge(task.kind, task.heap.allocated, Long::sum));
		for (Permit task : tasks) {
			double allocated = Math.max(1, allocatedByKind.getOrDefault(task.kind, 0L));
			double held = Math.max(0, live - Math.min(DRIFT * this.maxHeap, NOISE * allocated));
			task.heap.onCollection(held / allocated, used - this.certain.bytes, allocated > NOISE * this.maxHeap);
		}
	}

	/**
	 * Updates the base from a collection.
	 * @param mostHeld upper bound, in bytes, on what running tasks held at the time
	 * @param held the bytes that they are charged for
	 */
	void rebase(GarbageCollection collection, double mostHeld, double held, long now) {
		double used = (double) collection.usedAfter();
		this.certain.raise(used - mostHeld, collection.full() ? 0 : 1);
		this.likely.raise(used - mostHeld,
				collection.full() ? 0 : Math.pow(0.5, (now - this.collectedAt) / GARBAGE_HALF_LIFE));
		this.collectedAt = now;
		long age = now - this.troughSince;
		if (age >= TROUGH_PERIOD || collection.full()) {
			this.previousTrough = (age < 2 * TROUGH_PERIOD && !collection.full()) ? this.trough : Double.MAX_VALUE;
			this.trough = Double.MAX_VALUE;
			this.troughSince = now;
		}
		this.trough = Math.min(this.trough, used - held);
		limitTo(used);
	}

	/** A lower bound on the base. */
	private static final class Floor {

		private double bytes;

		/** The bytes that ended tasks may have left, which do not count as base. */
		private double garbage;

		void raise(double outsideTasks, double partOfGarbageLeft) {
			this.garbage *= partOfGarbageLeft;
			this.bytes = Math.max(this.bytes, outsideTasks - this.garbage);
		}

		void limitTo(double usedBytes) {
			this.bytes = Math.min(this.bytes, usedBytes);
			this.garbage = Math.min(this.garbage, usedBytes - this.bytes);
		}

	}

}
