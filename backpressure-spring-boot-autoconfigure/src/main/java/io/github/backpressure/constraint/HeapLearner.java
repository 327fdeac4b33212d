package io.github.backpressure.constraint;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Learns from each garbage collection how much heap is live apart from tasks (the base),
 * and how much of its allocation each kind keeps. Guarded by the budget's lock.
 */
final class HeapLearner {

	/** Under this part of the heap, what tasks hold is lost in the collector's noise. */
	static final double NOISE = 1.0 / 20;

	/** Long enough for a busy collector to have cleaned the old generation once. */
	private static final long FLOOR_TIME = TimeUnit.SECONDS.toNanos(3);

	private static final int FLOOR_COLLECTIONS = 8;

	/** More than the garbage that such a cleaning leaves behind. */
	private static final double MATERIAL = 0.25;

	private final Machine machine;

	private long collections = -1;

	private double base;

	/** What ended tasks may have left in the old generation. */
	private double remains;

	/** The least that collections have lately left, beyond what running tasks hold. */
	private double floor = Double.MAX_VALUE;

	private int floorCollections;

	private long floorSince;

	HeapLearner(Machine machine) {
		this.floorSince = machine.nanoTime();
		this.machine = machine;
		this.base = machine.usedHeap();
	}

	boolean hasNews() {
		GarbageCollection last = this.machine.lastCollection();
		return last != null && last.count() != this.collections;
	}

	void learn(List<TrackedTask> running) {
		GarbageCollection collection = this.machine.lastCollection();
		if (collection == null) {
			return;
		}
		Map<Kind, Long> allocatedByKind = new HashMap<>();
		double held = 0;
		for (TrackedTask task : running) {
			if (task.isUnderway()) {
				allocatedByKind.merge(task.kind, task.allocated, Long::sum);
				held += task.allocated;
				task.survived = task.kind.keep * task.allocated;
			}
		}
		double noise = NOISE * this.machine.maxHeap();
		double after = collection.usedAfter();
		if (collection.full()) {
			this.remains = 0;
		}
		// While tasks hold much, a partial collection says too little about the rest.
		if (this.collections < 0 || collection.full() || held < noise) {
			this.base = Math.max(this.base, after - held - this.remains);
			// Fading, or it would hide for ever a base that really grows.
			this.remains /= 2;
		}
		followFloor(after - held);
		this.base = Math.min(this.base, after);
		this.remains = Math.min(this.remains, after - this.base);
		this.collections = collection.count();
		// Tasks have gone on allocating since the collection, so that is counted as kept.
		double explained = Math.max(after, (double) this.machine.usedHeap()) - this.base;
		allocatedByKind.forEach((kind, allocated) -> {
			if (allocated > noise) {
				// Tasks tend to keep what they allocate first, so an early look would
				// overrate it.
				double expected = kind.knowsHeap() ? kind.bytes * kind.running.get() : 0;
				double most = Math.max(kind.keep, explained / Math.max(1, expected / 2));
				kind.keep = Math.max(kind.keep / 2, Math.min(Math.min(1, most), explained / allocated));
			}
		});
	}

	/**
	 * Catches data that builds up beside tasks that never pause, which hides it above.
	 */
	private void followFloor(double unexplained) {
		this.floor = Math.min(this.floor, unexplained);
		long now = this.machine.nanoTime();
		if (++this.floorCollections >= FLOOR_COLLECTIONS && now - this.floorSince >= FLOOR_TIME) {
			if (this.floor > this.base + MATERIAL * this.machine.maxHeap()) {
				this.base = this.floor;
			}
			this.floor = Double.MAX_VALUE;
			this.floorCollections = 0;
			this.floorSince = now;
		}
	}

	void onEnd(TrackedTask task) {
		this.remains += task.survived;
	}

	double base() {
		return this.base;
	}

}
