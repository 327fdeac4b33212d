package io.github.backpressure.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

/**
 * Where consumers wait. One of them watches for a change, with a timer if the head is
 * held; the others sleep until the post is free.
 */
final class Lookout {

	/*
	 * Whoever changes something does so before it reads the flag, and a watcher clears
	 * the flag before it looks at the queue, so one of the two sees the other. While
	 * nobody waits the flag stays set, and a signal is one read.
	 *
	 * A watcher leaves the post before it asks the gate, so a strategy that hangs does
	 * not catch the others.
	 */

	static final long FOREVER = Long.MAX_VALUE;

	private final ReentrantLock post = new ReentrantLock();

	private volatile @Nullable Thread watcher;

	private volatile boolean changed = true;

	boolean needsSignal() {
		return !this.changed;
	}

	void signal() {
		if (!this.changed) {
			this.changed = true;
			LockSupport.unpark(this.watcher);
		}
	}

	/**
	 * Waits until the head is worth another look, or the timeout has passed.
	 * @param patience how long a watcher waits if nothing changes
	 */
	void await(long timeoutNanos, LongSupplier patience) throws InterruptedException {
		long start = System.nanoTime();
		if (timeoutNanos == FOREVER) {
			this.post.lockInterruptibly();
		}
		else if (!this.post.tryLock(timeoutNanos, TimeUnit.NANOSECONDS)) {
			return;
		}
		try {
			watch(Math.min(remaining(timeoutNanos, start), patience.getAsLong()));
		}
		finally {
			this.watcher = null;
			this.post.unlock();
		}
	}

	private void watch(long nanos) throws InterruptedException {
		long start = System.nanoTime();
		this.watcher = Thread.currentThread();
		for (long left = nanos; !this.changed; left = remaining(nanos, start)) {
			if (left <= 0) {
				return;
			}
			if (left == FOREVER) {
				LockSupport.park(this);
			}
			else {
				LockSupport.parkNanos(this, left);
			}
			if (Thread.interrupted()) {
				throw new InterruptedException();
			}
		}
		this.changed = false;
	}

	static long remaining(long nanos, long start) {
		return (nanos == FOREVER) ? FOREVER : nanos - (System.nanoTime() - start);
	}

}
