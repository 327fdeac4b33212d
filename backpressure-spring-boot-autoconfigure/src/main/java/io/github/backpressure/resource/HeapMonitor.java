package io.github.backpressure.resource;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * The live part of the heap. Every measure of use is an upper bound on it, so this takes
 * the lowest one since the last collection. A partial collection leaves promoted garbage
 * behind, so a rise that it shows counts only once it has lasted a second.
 */
final class HeapMonitor {

	private static final long CONFIRM_NANOS = TimeUnit.SECONDS.toNanos(1);

	private final Machine machine;

	/** A sliding minimum of the last second's bounds on live bytes, lowest first. */
	private final Deque<Bound> recent = new ArrayDeque<>();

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
			if (collection.full()) {
				this.recent.clear();
			}
		}
		this.bytes = Math.min(this.bytes, this.machine.usedHeap());
		long now = this.machine.nanoTime();
		while (!this.recent.isEmpty() && this.recent.getLast().bytes() >= this.bytes) {
			this.recent.removeLast();
		}
		this.recent.addLast(new Bound(now, this.bytes));
		while (now - this.recent.getFirst().nanoTime() > CONFIRM_NANOS) {
			this.recent.removeFirst();
		}
		return Math.min(1, (double) this.recent.getFirst().bytes() / this.machine.maxHeap());
	}

	private record Bound(long nanoTime, long bytes) {
	}

}
