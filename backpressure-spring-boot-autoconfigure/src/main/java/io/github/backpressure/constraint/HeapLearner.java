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

	/** The base, were none of its doubtful part live. A full collection may go so low. */
	private double leastBase;

	/** The remains, had none of them faded. */
	private double mostRemains;

	/** The least that collections have lately left, beyond what running tasks hold. */
	private double floor = Double.MAX_VALUE;

	private int floorCollections;

	private long floorSince;

	HeapLearner(Machine machine) {
		this.floorSince = machine.nanoTime();
		this.machine = machine;
		this.base = machine.usedHeap();
		this.leastBase = this.base;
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
		double kept = 0;
		for (TrackedTask task : running) {
			if (task.isUnderway()) {
				allocatedByKind.merge(task.kind, task.allocated, Long::sum);
				held += task.allocated;
				kept += task.keptBytes();
				task.survived |= task.allocated > 0;
			}
		}
		double noise = NOISE * this.machine.maxHeap();
		double after = collection.usedAfter();
		// Tasks have gone on allocating since the collection, so that is counted as kept.
		double used = Math.max(after, (double) this.machine.usedHeap());
		if (collection.full()) {
			takeBackGarbage(used - kept);
			raiseBase(after - held, 0);
		}
		// While tasks hold much, a partial collection says too little about the rest.
		else if (this.collections < 0 || held < noise) {
			raiseBase(after - held, noise);
		}
		followFloor(after - held);
		limitTo(after);
		this.collections = collection.count();
		double explained = used - this.base;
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
	 * Lowers the base by garbage that partial collections let pass for it. Tasks may keep
	 * less than they are thought to, so no more goes than was in doubt.
	 */
	private void takeBackGarbage(double unexplained) {
		this.base = Math.max(this.leastBase, Math.min(this.base, unexplained));
		this.remains = 0;
		this.mostRemains = 0;
	}

	private void raiseBase(double unexplained, double noise) {
		this.base = Math.max(this.base, unexplained - this.remains);
		this.leastBase = Math.max(this.leastBase, unexplained - this.mostRemains - noise);
		// Fading, or it would hide for ever a base that really grows.
		this.remains /= 2;
	}

	private void limitTo(double used) {
		this.base = Math.min(this.base, used);
		this.remains = Math.min(this.remains, used - this.base);
		this.leastBase = Math.min(this.leastBase, this.base);
		this.mostRemains = Math.min(this.mostRemains, used - this.leastBase);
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
				this.leastBase = this.floor;
			}
			this.floor = Double.MAX_VALUE;
			this.floorCollections = 0;
			this.floorSince = now;
		}
	}

	void onEnd(TrackedTask task) {
		// A dead object in the old generation still holds what was added to it later.
		double left = task.survived ? task.keptBytes() : 0;
		this.remains += left;
		this.mostRemains += left;
	}

	double base() {
		return this.base;
	}

}
