package io.github.backpressure.internal.heap;

import java.util.concurrent.TimeUnit;

/**
 * A token bucket of time for explicit collections. It earns 1% of the time that passes,
 * so that they stay under 2% even if a pause is twice its estimate. Not thread-safe.
 */
final class GcBudget {

	/** The time that earns one nanosecond of collection, in nanoseconds. */
	private static final int PRICE = 100;

	/**
	 * The bucket starts with, and holds, what this time earns: 300 ms, about the longest
	 * pause that a collector causes in its ordinary work.
	 */
	private static final long SAVING_NANOS = TimeUnit.SECONDS.toNanos(30);

	/** A request costs a thread and a safepoint even if the JVM ignores it. */
	private static final long MIN_COST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	/**
	 * Until a collection has been timed, the heap is taken for small objects, of which
	 * one core marks and moves about a gigabyte a second.
	 */
	private double nanosPerByte = 1;

	/** The time at which the bucket was, or will be, empty. */
	private long emptyAt;

	GcBudget(long now) {
		this.emptyAt = now - SAVING_NANOS;
	}

	/** Returns whether the bucket covers a collection of a heap with so much live. */
	boolean covers(long liveBytes, long now) {
		return now - this.emptyAt >= price(Math.round(this.nanosPerByte * liveBytes));
	}

	/** Pays for a collection that has just ended, going into debt if need be. */
	void charge(long liveBytes, long tookNanos, long now) {
		long price = price(tookNanos);
		// A collection that is longer than the bucket holds may be saved up for.
		long saved = Math.min(now - this.emptyAt, Math.max(SAVING_NANOS, price));
		this.emptyAt = now - saved + price;
		this.nanosPerByte = (double) tookNanos / Math.max(1, liveBytes);
	}

	private static long price(long collectionNanos) {
		return PRICE * Math.max(MIN_COST_NANOS, collectionNanos);
	}

}
