package io.github.backpressure.queue;

import java.util.concurrent.atomic.AtomicLongArray;

import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether all items so far have been of one class that states nothing. The gate
 * cannot tell such items apart, so a permit for one is good for whichever is the head,
 * and consumers need neither look first nor exclude each other.
 */
final class Uniformity {

	private static final int MIDDLE = 8;

	/**
	 * The consumers that rely on uniformity right now, or negative once it is lost. The
	 * first producer of another class waits for them to leave before it inserts. Padded,
	 * because producers read the fields beside it.
	 */
	private final AtomicLongArray relying = new AtomicLongArray(2 * MIDDLE);

	/** Null before the first item, and from the first that differs. */
	private volatile @Nullable Class<?> type;

	private volatile boolean lost;

	/** Notes an item that is about to be inserted. */
	void note(Object item) {
		if (item.getClass() != this.type && !this.lost) {
			noteNew(item.getClass());
		}
	}

	private synchronized void noteNew(Class<?> type) {
		if (this.lost || type == this.type) {
			return;
		}
		if (this.type == null && !TaskProfile.isDeclaredBy(type)) {
			this.type = type;
			return;
		}
		this.type = null;
		while (!this.relying.compareAndSet(MIDDLE, 0, Long.MIN_VALUE)) {
			Thread.yield();
		}
		this.lost = true;
	}

	/**
	 * Returns whether the items are uniform. If so, they stay so until {@link #leave}.
	 */
	boolean enter() {
		return !this.lost && this.relying.incrementAndGet(MIDDLE) > 0;
	}

	void leave() {
		this.relying.decrementAndGet(MIDDLE);
	}

}
