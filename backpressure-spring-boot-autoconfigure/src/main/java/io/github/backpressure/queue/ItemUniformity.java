package io.github.backpressure.queue;

import java.util.concurrent.atomic.AtomicLongArray;

import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether all items so far have been of one class that declares no load or
 * priority. The gate cannot tell such items apart, so a permit for one is good for
 * whichever is the head, and consumers need neither look first nor exclude each other.
 */
final class ItemUniformity {

	private static final int PADDED_INDEX = 8;

	/**
	 * The consumers that rely on uniformity right now, or negative once it is lost. The
	 * first producer of another class waits for them to leave before it inserts. Padded,
	 * because producers read the fields beside it.
	 */
	private final AtomicLongArray readers = new AtomicLongArray(2 * PADDED_INDEX);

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
		while (!this.readers.compareAndSet(PADDED_INDEX, 0, Long.MIN_VALUE)) {
			Thread.yield();
		}
		this.lost = true;
	}

	/** Returns whether the items are uniform; if so, they are until {@link #leave}. */
	boolean enter() {
		return !this.lost && this.readers.incrementAndGet(PADDED_INDEX) > 0;
	}

	void leave() {
		this.readers.decrementAndGet(PADDED_INDEX);
	}

}
