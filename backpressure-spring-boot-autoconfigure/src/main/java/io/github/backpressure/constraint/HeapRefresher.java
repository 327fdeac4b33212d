package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * Asks for a full collection when work has long been held by a heap that may no longer be
 * full. Data that has been freed counts as live until the old generation is collected,
 * and a JVM whose work is held may never get to that.
 */
final class HeapRefresher {

	/** The time between two requests, as a multiple of what one costs. */
	private static final int SPACING = 50;

	private static final long MIN_WAIT = TimeUnit.SECONDS.toNanos(1);

	/** Requests that free nothing come at most this many times less often. */
	private static final int MAX_BACKOFF = 8;

	/** A cautious guess at a full collection's speed, until one has been timed. */
	private static final double GUESSED_NANOS_PER_BYTE = 0.25;

	/** Under this part of the threshold, a collection could win too little room. */
	private static final double MATERIAL = 1.0 / 3;

	private final Machine machine;

	/** Its holder may use the fields below. */
	private final AtomicBoolean busy = new AtomicBoolean();

	private long collectedAt;

	private long pause = -1;

	private int backoff = 1;

	HeapRefresher(Machine machine) {
		this.machine = machine;
	}

	/** Returns how long to leave between collections that pause for so long. */
	static long spacing(long pauseNanos) {
		return Math.max(MIN_WAIT, SPACING * pauseNanos);
	}

	void onHeld(long heldForNanos, double threshold, LongSupplier heldByTasks) {
		if (heldForNanos >= MIN_WAIT && this.busy.compareAndSet(false, true)) {
			try {
				refreshIfDue(heldForNanos, threshold, heldByTasks);
			}
			finally {
				this.busy.set(false);
			}
		}
	}

	private void refreshIfDue(long heldForNanos, double threshold, LongSupplier heldByTasks) {
		GarbageCollection last = this.machine.lastCollection();
		long used = (last != null) ? last.usedAfter() : this.machine.usedHeap();
		long start = this.machine.nanoTime();
		boolean timed = this.pause >= 0;
		long wait = spacing(timed ? this.pause : Math.round(GUESSED_NANOS_PER_BYTE * used));
		if (heldForNanos < wait || (timed && start - this.collectedAt < wait * this.backoff)) {
			return;
		}
		// A heap that running tasks fill is no stale reading; it empties when they end.
		double maxHeap = this.machine.maxHeap();
		if (used - heldByTasks.getAsLong() < MATERIAL * threshold * maxHeap) {
			return;
		}
		this.machine.collectGarbage();
		this.collectedAt = this.machine.nanoTime();
		this.pause = this.collectedAt - start;
		boolean helped = used - this.machine.usedHeap() > HeapLearner.NOISE * maxHeap;
		this.backoff = helped ? 1 : Math.min(MAX_BACKOFF, 2 * this.backoff);
	}

}
