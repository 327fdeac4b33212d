package io.github.backpressure.constraint;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Learns from each garbage collection how much heap is live apart from tasks (the base),
 * and how much of its allocation each kind keeps. Guarded by the budget's lock.
 */
final class HeapLearner {

	/** Under this part of the heap, what tasks hold is lost in the collector's noise. */
	static final double NOISE = 1.0 / 20;

	private final Machine machine;

	private long collections = -1;

	private double base;

	HeapLearner(Machine machine) {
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
			}
		}
		double noise = NOISE * this.machine.maxHeap();
		double after = collection.usedAfter();
		// While tasks hold much, a partial collection leaves their dead forerunners
		// behind.
		if (this.collections < 0 || collection.full() || held < noise) {
			this.base = Math.max(this.base, after - held);
		}
		this.base = Math.min(this.base, after);
		this.collections = collection.count();
		// Tasks have gone on allocating since the collection, so that is counted as kept.
		double explained = Math.max(after, (double) this.machine.usedHeap()) - this.base;
		allocatedByKind.forEach((kind, allocated) -> {
			if (allocated > noise) {
				kind.keep = Math.max(kind.keep / 2, Math.min(1, explained / allocated));
			}
		});
	}

	double base() {
		return this.base;
	}

}
