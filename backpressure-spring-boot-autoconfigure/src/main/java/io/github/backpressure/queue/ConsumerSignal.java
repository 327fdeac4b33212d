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
final class ConsumerSignal {

	/*
	 * Whoever changes something does so before it reads the flag, and a watcher clears
	 * the flag before it looks at the queue, so one of the two sees the other. While
	 * nobody waits the flag stays set, and a signal is one read.
	 *
	 * A watcher leaves the post before it asks the gate, so a strategy that hangs does
	 * not catch the others.
	 */

	static final long FOREVER = Long.MAX_VALUE;

	/**
	 * An insertion seldom frees a held head, so a watcher hears of them this often at
	 * most. Otherwise a busy producer would keep it judging without pause.
	 */
	static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	private final ReentrantLock post = new ReentrantLock();

	private volatile @Nullable Thread watcher;

	private volatile boolean changed = true;

	private volatile boolean inserted;

	private volatile boolean napping;

	boolean needsSignal() {
		return !this.changed;
	}

	void signal() {
		if (!this.changed) {
			this.changed = true;
			LockSupport.unpark(this.watcher);
		}
	}

	/** The next insertion will be a new head, which no nap may delay. */
	void signalEmpty() {
		if (this.napping) {
			signal();
		}
	}

	void signalInsertion() {
		if (!this.inserted) {
			this.inserted = true;
		}
		if (!this.napping) {
			signal();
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
			this.watcher = Thread.currentThread();
			long patient = patience.getAsLong();
			long nanos = Math.min(remaining(timeoutNanos, start), patient);
			if (patient == FOREVER) {
				watch(nanos);
			}
			else if (!nap(Math.min(nanos, NAP_NANOS))) {
				watch(nanos - NAP_NANOS);
			}
		}
		finally {
			this.watcher = null;
			this.post.unlock();
		}
	}

	/** Watches for all but insertions, and returns whether anything has changed. */
	private boolean nap(long nanos) throws InterruptedException {
		boolean changed;
		this.napping = true;
		try {
			changed = watch(nanos);
		}
		finally {
			this.napping = false;
		}
		if (this.inserted) {
			this.inserted = false;
			return true;
		}
		return changed;
	}

	/** Returns whether a signal came in time. */
	private boolean watch(long nanos) throws InterruptedException {
		long start = System.nanoTime();
		for (long left = nanos; !this.changed; left = remaining(nanos, start)) {
			if (left <= 0) {
				return false;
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
		return true;
	}

	static long remaining(long nanos, long start) {
		return (nanos == FOREVER) ? FOREVER : nanos - (System.nanoTime() - start);
	}

}
