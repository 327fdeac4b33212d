package io.github.backpressure.queue;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * Where consumers wait, as leader and followers. The leader waits for a signal, with a
 * timer if there is a head that it could not take. The followers wait for its lock.
 */
final class ConsumerSignal {

	/*
	 * A signal stays until a leader takes it, and the leader polls the queue after that.
	 * So while nobody waits, a signal costs one volatile read.
	 *
	 * The leader unlocks before it asks the gate, so a strategy that hangs does not block
	 * the followers.
	 */

	static final long FOREVER = Long.MAX_VALUE;

	private final ReentrantLock leader = new ReentrantLock();

	private final Semaphore signals = new Semaphore(1);

	private volatile boolean timed;

	boolean isPending() {
		return this.signals.availablePermits() > 0;
	}

	/** Returns whether a leader will look at the head again without a signal. */
	boolean isTimed() {
		return this.timed;
	}

	void signal() {
		if (!isPending()) {
			this.signals.release();
		}
	}

	/**
	 * Waits until the head is worth another look, or the timeout has passed.
	 * @param recheckNanos gives the nanoseconds that the leader waits without a signal
	 */
	void await(long timeoutNanos, LongSupplier recheckNanos) throws InterruptedException {
		long start = System.nanoTime();
		if (!this.leader.tryLock(timeoutNanos, TimeUnit.NANOSECONDS)) {
			return;
		}
		try {
			long recheck = recheckNanos.getAsLong();
			this.timed = recheck != FOREVER;
			this.signals.tryAcquire(Math.min(recheck, timeoutNanos - (System.nanoTime() - start)),
					TimeUnit.NANOSECONDS);
		}
		finally {
			this.timed = false;
			this.leader.unlock();
		}
	}

}
