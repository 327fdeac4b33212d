package io.github.backpressure.internal.heap;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Splits what each garbage collection leaves between the running tasks and the
 * <em>base</em>, which is the heap that is live outside them. The budget's lock guards
 * it, but any thread may ask for the base and the room.
 */
public final class LiveHeap {

	/** A collector that is kept busy cleans the old generation within this time. */
	private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);

	private final double maxHeap;

	/** A lower bound on the base. Running tasks are charged for all that is above it. */
	private double floor;

	/** The bytes that ended tasks may have left in the old generation. */
	private double garbage;

	/** The fewest bytes that collections left outside tasks, in this period. */
	private double least;

	private double leastBefore = Double.MAX_VALUE;

	private long periodSince;

	private volatile double base;

	/** The part of the base that workers may keep between their tasks. */
	private volatile double kept;

	public LiveHeap(double maxHeap, double usedBytes, long now) {
		this.maxHeap = maxHeap;
		this.least = usedBytes;
		this.base = usedBytes;
		// What is in use at first includes garbage, so the first collection replaces it.
		this.periodSince = now - 2 * PERIOD;
	}

	public double max() {
		return this.maxHeap;
	}

	public double base() {
		return this.base;
	}

	/** Returns the bytes that tasks may take together. Light work always has some. */
	public double room(double threshold) {
		double free = this.maxHeap - this.base;
		double least = Math.max(1, Math.min(TaskHeap.NOISE * this.maxHeap, free / 2));
		return Math.max(least, Double.isNaN(threshold) ? free : threshold * this.maxHeap - this.base);
	}

	/** Takes a reading of the heap in use, which is an upper bound on all the figures. */
	public void limitTo(double usedBytes) {
		this.floor = Math.min(this.floor, usedBytes);
		this.garbage = Math.min(this.garbage, usedBytes - this.floor);
		this.least = Math.min(this.least, usedBytes);
		double base = Math.max(this.floor, Math.min(this.least, this.leastBefore));
		this.kept = Math.max(0, this.kept - Math.max(0, this.base - base));
		this.base = base;
	}

	/** Raises the base by bytes that a worker may have kept. */
	@SuppressWarnings("NonAtomicVolatileUpdate")
	public void keep(double bytes, double usedBytes) {
		double before = this.base;
		this.least += bytes;
		this.leastBefore += bytes;
		limitTo(usedBytes);
		this.kept += Math.max(0, this.base - before);
	}

	public double kept() {
		return this.kept;
	}

	/** Returns whether so many bytes are lost among a collection's other survivors. */
	public boolean isNoise(double bytes) {
		return bytes < TaskHeap.NOISE * this.maxHeap;
	}

	public void onEnd(TaskHeap task) {
		this.garbage += task.mostHeld();
	}

	/**
	 * Returns the most that tasks, thought to hold so many bytes, did at a collection.
	 */
	public double inTasks(GarbageCollection collection, double heldBytes) {
		if (collection.usedAfter() < this.floor) {
			// The base has shrunk, so the collection says nothing about the tasks.
			limitTo(Math.max(0, collection.usedAfter() - heldBytes));
		}
		return collection.usedAfter() - this.floor;
	}

	/**
	 * Updates the base from a collection.
	 * @param mostHeld upper bound, in bytes, on what running tasks held at the time
	 * @param held the bytes that they are thought to hold
	 */
	public void rebase(GarbageCollection collection, double mostHeld, double held, long now) {
		double used = (double) collection.usedAfter();
		this.garbage = collection.full() ? 0 : this.garbage;
		this.floor = Math.max(this.floor, used - mostHeld - this.garbage);
		long age = now - this.periodSince;
		if (age >= PERIOD || collection.full()) {
			this.leastBefore = (age < 2 * PERIOD && !collection.full()) ? this.least : Double.MAX_VALUE;
			this.least = Double.MAX_VALUE;
			this.periodSince = now;
		}
		this.least = Math.min(this.least, used - held);
		limitTo(used);
	}

}
