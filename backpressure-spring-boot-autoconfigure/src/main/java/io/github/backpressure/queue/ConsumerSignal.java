package io.github.backpressure.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

/**
 * Where consumers wait, as leader and followers. The leader waits for a signal, with a
 * timer if the gate holds the head. The followers wait for the leader's lock.
 */
final class ConsumerSignal {

	/*
	 * A signaller changes the queue before it reads 'changed', and the leader clears
	 * 'changed' before it polls the queue, so one of the two sees the other. While nobody
	 * waits the flag stays set, and a signal is one volatile read.
	 *
	 * The leader unlocks before it asks the gate, so a strategy that hangs does not block
	 * the followers.
	 */

	static final long FOREVER = Long.MAX_VALUE;

	/**
	 * An insertion seldom frees a held head, so insertions wake the leader at most this
	 * often. Otherwise a busy producer would keep it asking the gate without pause.
	 */
	static final long DEBOUNCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	private final ReentrantLock leaderLock = new ReentrantLock();

	private volatile @Nullable Thread leader;

	private volatile boolean changed = true;

	private volatile boolean inserted;

	private volatile boolean debouncing;

	boolean needsSignal() {
		return !this.changed;
	}

	void signal() {
		if (!this.changed) {
			this.changed = true;
			LockSupport.unpark(this.leader);
		}
	}

	/** The next insertion will be a new head, and must not be debounced. */
	void signalEmpty() {
		if (this.debouncing) {
			signal();
		}
	}

	void signalInsertion() {
		if (!this.inserted) {
			this.inserted = true;
		}
		if (!this.debouncing) {
			signal();
		}
	}

	/**
	 * Waits until the head is worth another look, or the timeout has passed.
	 * @param recheckNanos gives the nanoseconds that the leader waits without a signal
	 */
	void await(long timeoutNanos, LongSupplier recheckNanos) throws InterruptedException {
		long start = System.nanoTime();
		if (timeoutNanos == FOREVER) {
			this.leaderLock.lockInterruptibly();
		}
		else if (!this.leaderLock.tryLock(timeoutNanos, TimeUnit.NANOSECONDS)) {
			return;
		}
		try {
			this.leader = Thread.currentThread();
			long recheck = recheckNanos.getAsLong();
			long nanos = Math.min(remaining(timeoutNanos, start), recheck);
			if (recheck == FOREVER) {
				park(nanos);
			}
			else if (!debounce(Math.min(nanos, DEBOUNCE_NANOS))) {
				park(nanos - DEBOUNCE_NANOS);
			}
		}
		finally {
			this.leader = null;
			this.leaderLock.unlock();
		}
	}

	/** Waits for any signal but an insertion; true if anything has changed. */
	private boolean debounce(long nanos) throws InterruptedException {
		boolean changed;
		this.debouncing = true;
		try {
			changed = park(nanos);
		}
		finally {
			this.debouncing = false;
		}
		if (this.inserted) {
			this.inserted = false;
			return true;
		}
		return changed;
	}

	/** Returns whether a signal came in time. */
	private boolean park(long nanos) throws InterruptedException {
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
