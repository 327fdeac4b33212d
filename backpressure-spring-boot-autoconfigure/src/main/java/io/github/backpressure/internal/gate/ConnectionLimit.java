package io.github.backpressure.internal.gate;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.internal.checkpoint.ConnectionPool;

/** Counts the connections that tasks hold of one pool. It takes no lock. */
final class ConnectionLimit {

	/** Weak, since the budget outlives an application's context. */
	private final WeakReference<ConnectionPool> pool;

	final AtomicInteger held = new AtomicInteger();

	/** How many tasks are paused for one. */
	final AtomicInteger waiting = new AtomicInteger();

	/** The size of the pool as last read, or 0 if it is not known. */
	volatile int size;

	volatile long timeoutNanos;

	/** When one was last given back, or the first was given out. */
	volatile long releasedAt;

	/** The most connections that a task has lately held. A lost update does no harm. */
	private volatile double depth = 1;

	ConnectionLimit(ConnectionPool pool) {
		this.pool = new WeakReference<>(pool);
	}

	boolean isFor(ConnectionPool pool) {
		return pool.equals(this.pool.get());
	}

	/** Asks the pool. That is the application's code, so hold no shared lock. */
	void refresh() {
		ConnectionPool pool = this.pool.get();
		if (pool != null) {
			this.size = pool.maxSize();
			this.timeoutNanos = TimeUnit.NANOSECONDS.convert(pool.timeout());
		}
	}

	/**
	 * Returns how many connections tasks may hold together. It leaves the pool one more
	 * than all holders could have and still want another.
	 */
	int share(double threshold) {
		if (this.size <= 0 || Double.isNaN(threshold)) {
			return Integer.MAX_VALUE;
		}
		double safe = (this.size - 1.0) / Math.max(1e-9, Math.round(this.depth) - 1.0);
		// The tolerance lets 70% of 10 be 7.
		return (int) Math.max(1, Math.min(threshold * this.size + 1e-9, (this.size > 1) ? safe : 1));
	}

	/** Counts a connection if fewer than so many are held. */
	boolean tryTake(int most, long now) {
		int before = this.held.getAndUpdate((held) -> (held < most) ? held + 1 : held);
		if (before == 0) {
			this.releasedAt = now;
		}
		return before < most;
	}

	/** Notes that a task holds so many at once. The memory fades in a few dozen tasks. */
	@SuppressWarnings("NonAtomicVolatileUpdate")
	void noteDepth(int atOnce) {
		this.depth = Math.max(atOnce, 0.97 * this.depth);
	}

	void release(long now) {
		this.releasedAt = now;
		this.held.decrementAndGet();
	}

	/** Returns the part of the pool that tasks hold. */
	double load() {
		return (this.size > 0) ? (double) this.held.get() / this.size : Double.NaN;
	}

}
