package io.github.backpressure.constraint;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.checkpoint.ConnectionPool;

/** A pool's size and timeout as last read, so that they can be used under a lock. */
final class PoolSettings {

	/** Weak, since the budget outlives an application's context. */
	private final WeakReference<ConnectionPool> pool;

	/** The size of the pool, or 0 if it is not known. */
	volatile int size;

	volatile long timeoutNanos;

	PoolSettings(ConnectionPool pool) {
		this.pool = new WeakReference<>(pool);
	}

	/** Asks the pool. That is the application's code, so hold no lock. */
	void refresh() {
		ConnectionPool pool = this.pool.get();
		if (pool != null) {
			this.size = pool.maxSize();
			this.timeoutNanos = TimeUnit.NANOSECONDS.convert(pool.timeout());
		}
	}

	/** Returns how many connections tasks may hold together. */
	int share(double threshold) {
		// The tolerance lets 70% of 10 be 7.
		return (this.size <= 0 || Double.isNaN(threshold)) ? Integer.MAX_VALUE
				: Math.max(1, (int) (threshold * this.size + 1e-9));
	}

}
