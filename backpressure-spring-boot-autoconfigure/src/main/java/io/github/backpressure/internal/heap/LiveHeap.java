package io.github.backpressure.internal.heap;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Splits what each garbage collection leaves between the running tasks and the
 * <em>base</em>, which is the heap that is live outside them. Guarded by the budget's
 * lock.
 */
public final class LiveHeap {

	/** The part of the heap that the base drifts by, as classes and threads are added. */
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

	/** What the last collection left. */
	private double lastUsed;

	/** What ended tasks have allocated since then. */
	private double endedSinceCollection;

	/** What else had been allocated since then, when tasks last began to run. */
	private double unexplained;

	/** The fewest bytes that collections left outside tasks, in this period. */
	private double trough;

	private double previousTrough = Double.MAX_VALUE;

	private long troughSince;

	private long collectedAt;

	public LiveHeap(double maxHeap, double usedBytes, long now) {
		this.maxHeap = maxHeap;
		this.trough = usedBytes;
		this.lastUsed = usedBytes;
		// What is in use at first includes garbage, so the first collection replaces it.
		this.troughSince = now - 2 * TROUGH_PERIOD;
		this.collectedAt = now;
	}

	public double base() {
		return Math.max(this.likely.bytes, Math.min(this.trough, this.previousTrough)) + this.unexplained;
	}

	/** Returns the bytes that tasks may take together. Light work always has some. */
	public double room(double threshold) {
		double base = base();
		double least = Math.min(TaskHeap.NOISE * this.maxHeap, (this.maxHeap - base + this.unexplained) / 2);
		return Math.max(1, Math.max(threshold * this.maxHeap - base, least));
	}

	public double max() {
		return this.maxHeap;
	}

	/** Takes a reading of the heap in use, which is an upper bound on all the figures. */
	public void limitTo(double usedBytes) {
		this.certain.limitTo(usedBytes);
		this.likely.limitTo(usedBytes);
		this.trough = Math.min(this.trough, usedBytes);
	}

	public void onEnd(TaskHeap task) {
		this.certain.garbage += task.mostHeld();
		this.likely.garbage += task.mostHeld();
		this.endedSinceCollection += task.allocatedSinceCollection();
	}

	/**
	 * Takes a reading while no task runs. What has been allocated since the last
	 * collection may be a cache, so it counts as base until the next.
	 */
	public void onIdle(double usedBytes) {
		this.unexplained = Math.max(0, usedBytes - this.lastUsed - this.endedSinceCollection);
	}

	/** Charges the tasks for what a collection left. They were last read before it. */
	public void apportion(GarbageCollection collection, List<TaskHeap> tasks) {
		double used = (double) collection.usedAfter();
		// What had passed for base may be garbage that has now gone.
		if (collection.full() || this.lastUsed - used > TaskHeap.NOISE * this.maxHeap) {
			this.likely.bytes = this.certain.bytes;
			this.likely.garbage = this.certain.garbage;
		}
		this.lastUsed = used;
		this.endedSinceCollection = 0;
		this.unexplained = 0;
		// Where the base has shrunk, tasks are taken to hold what they were thought to.
		if (used < this.likely.bytes) {
			limitTo(Math.max(0, used - tasks.stream().mapToDouble(TaskHeap::held).sum()));
		}
		double live = used - this.likely.bytes;
		// It is not known which kind holds the bytes, so each is charged as if it did.
		Map<KindHeap, Long> allocatedByKind = new HashMap<>();
		tasks.forEach((task) -> allocatedByKind.merge(task.kind, task.allocated, Long::sum));
		for (TaskHeap task : tasks) {
			double allocated = Math.max(1, allocatedByKind.getOrDefault(task.kind, 0L));
			double held = Math.max(0, live - Math.min(DRIFT * this.maxHeap, TaskHeap.NOISE * allocated));
			task.onCollection(held / allocated, used - this.certain.bytes, allocated > TaskHeap.NOISE * this.maxHeap);
		}
	}

	/**
	 * Updates the base from a collection.
	 * @param mostHeld upper bound, in bytes, on what running tasks held at the time
	 * @param held the bytes that they are charged for
	 */
	public void rebase(GarbageCollection collection, double mostHeld, double held, long now) {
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
