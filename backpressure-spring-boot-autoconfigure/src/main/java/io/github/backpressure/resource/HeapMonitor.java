package io.github.backpressure.resource;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * The live part of the heap. Every measure of use is an upper bound on it, so this is the
 * lowest one since the last collection.
 */
final class HeapMonitor {

	private final Machine machine;

	private long collections;

	private long bytes = Long.MAX_VALUE;

	HeapMonitor(Machine machine) {
		this.machine = machine;
	}

	double load() {
		GarbageCollection collection = this.machine.lastCollection();
		if (collection != null && collection.count() != this.collections) {
			this.collections = collection.count();
			this.bytes = collection.usedAfter();
		}
		this.bytes = Math.min(this.bytes, this.machine.usedHeap());
		return Math.min(1, (double) this.bytes / this.machine.maxHeap());
	}

}
