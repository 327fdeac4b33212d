package io.github.backpressure.internal.heap;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Asks for a full collection when work has long been held by a heap that may no longer be
 * full. Data that has been freed counts as live until the old generation is collected,
 * and a JVM whose work is held may never get to that. The caller does not wait for it.
 * <p>
 * This object's lock guards its fields.
 */
public final class HeapRefresher {

	/** A shorter hold is the gate's ordinary work, and ends when a task does. */
	private static final long MIN_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** The longest that freed data goes unnoticed, if the budget allows a collection. */
	private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(16);

	/** Under this part of the threshold, a collection could win too little room. */
	private static final double MATERIAL = 1.0 / 3;

	/** Any collection finds some garbage; under this part of the heap it was in vain. */
	private static final double WORTHWHILE = 0.05;

	private final Machine machine;

	private final ExplicitGc gc;

	/** Doubles with each collection that was in vain. */
	private long waitNanos = MIN_WAIT_NANOS;

	private long nextRequestAt;

	public HeapRefresher(Machine machine, ExplicitGc gc) {
		this.machine = machine;
		this.gc = gc;
		this.nextRequestAt = machine.nanoTime();
	}

	public void onHeld(long heldForNanos, double threshold, LongSupplier heldByTasks) {
		if (heldForNanos < MIN_WAIT_NANOS || !takeTurn()) {
			return;
		}
		GarbageCollection last = this.machine.lastCollection();
		long used = (last != null) ? last.usedAfter() : this.machine.usedHeap();
		// A heap that running tasks fill is no stale reading; it empties when they end.
		if (used - heldByTasks.getAsLong() < MATERIAL * threshold * this.machine.maxHeap()) {
			return;
		}
		CompletableFuture<Long> collection = this.gc.request(used, false);
		if (collection != null) {
			var unused = collection.thenAccept((live) -> backOff((live < 0) ? 0 : used - live));
		}
	}

	private synchronized boolean takeTurn() {
		long now = this.machine.nanoTime();
		if (now - this.nextRequestAt < 0) {
			return false;
		}
		this.nextRequestAt = now + MIN_WAIT_NANOS;
		return true;
	}

	private synchronized void backOff(long freedBytes) {
		boolean helped = freedBytes > WORTHWHILE * this.machine.maxHeap();
		this.waitNanos = helped ? MIN_WAIT_NANOS : Math.min(MAX_WAIT_NANOS, 2 * this.waitNanos);
		this.nextRequestAt = this.machine.nanoTime() + this.waitNanos;
	}

}
