package io.github.backpressure.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

import io.github.backpressure.internal.support.OutOfMemory;

/** The exact bound on queued plus running work, and the producers that wait for room. */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class Capacity {

	/*
	 * Producers count slots taken and workers count slots freed, on separate cache lines.
	 * A producer reads the workers' line only on reaching LIMIT: the count up to which,
	 * by an earlier look, there is room and no new peak. A stale limit is only too low,
	 * because the count of freed slots never falls. Forgetting it leaves a new negative
	 * number, which stops a look that began earlier from setting it.
	 *
	 * Closing sets the sign bit of TAKEN, and closing to follow-ups the next one too, so
	 * no slot is taken unnoticed after either.
	 *
	 * A blocked producer raises `waiting` before it looks for room, and a worker frees
	 * its slot before it reads `waiting`, so one of them sees the other. Each producer
	 * that stops waiting passes the signal on.
	 */

	static final long FULL = -1;

	static final long CLOSED = -2;

	private static final int TAKEN = 16;

	private static final int LIMIT = 17;

	private static final long CLOSED_TO_ALL = Long.MIN_VALUE >> 1;

	private final AtomicLong timesForgotten = new AtomicLong();

	private final AtomicLongArray counts = new AtomicLongArray(34);

	private final AtomicInteger peakQueued = new AtomicInteger();

	private final ReentrantLock lock = new ReentrantLock();

	private final Condition room = this.lock.newCondition();

	private final Runnable signalOne = () -> signal(false);

	private final LongSupplier freed;

	private final IntSupplier notQueued;

	private volatile int bound;

	/** Slots lent beyond the bound, until the backlog is down to half of the bound. */
	private volatile int lent;

	private volatile int waiting;

	/**
	 * Creates an open capacity.
	 * @param bound the number of slots
	 * @param freed how many slots have been given back so far
	 * @param notQueued how many of the slots in use belong to work that need not wait
	 */
	Capacity(int bound, LongSupplier freed, IntSupplier notQueued) {
		this.freed = freed;
		this.bound = bound;
		this.notQueued = notQueued;
	}

	/**
	 * Takes a slot if one is free.
	 * @param followUp whether draining work asks, which a closed queue may still serve
	 * @return the number of slots taken before, {@link #FULL} or {@link #CLOSED}
	 */
	long tryTake(boolean followUp) {
		while (true) {
			long word = this.counts.get(TAKEN);
			if (isClosedTo(word, followUp)) {
				return CLOSED;
			}
			long taken = word & ~CLOSED_TO_ALL;
			long limit = this.counts.get(LIMIT);
			if (taken >= limit && !lookForRoom(taken, limit)) {
				return FULL;
			}
			if (this.counts.compareAndSet(TAKEN, word, word + 1)) {
				return taken;
			}
		}
	}

	private boolean lookForRoom(long taken, long limit) {
		long freed = this.freed.getAsLong();
		if (this.lent > 0 && taken - freed < this.bound / 2) {
			this.lent = 0;
		}
		int bound = slots();
		if (taken - freed >= bound) {
			return false;
		}
		long underway = freed + this.notQueued.getAsInt();
		int peak = notePeak((int) (taken + 1 - underway));
		this.counts.compareAndSet(LIMIT, limit, Math.min(freed + bound, underway + peak));
		if (slots() != bound) {
			forgetLimit();
		}
		return true;
	}

	/** Waits in turn for a slot; answers as {@link #tryTake} does. */
	long take(boolean followUp, long timeoutNanos) throws InterruptedException {
		this.lock.lockInterruptibly();
		int ahead = this.waiting;
		this.waiting = ahead + 1;
		try {
			long ticket = (ahead == 0 || isClosed()) ? tryTake(followUp) : FULL;
			for (long left = timeoutNanos; ticket == FULL && left > 0;) {
				left = this.room.awaitNanos(left);
				ticket = tryTake(followUp);
			}
			return ticket;
		}
		finally {
			int others = this.waiting - 1;
			this.waiting = others;
			if (used() < slots()) {
				this.room.signal();
			}
			this.lock.unlock();
		}
	}

	/** Call this after each rise in the number of slots freed. */
	void onFreed() {
		if (this.waiting > 0) {
			// On a full heap the producer looks again at its timeout.
			OutOfMemory.tolerate(this.signalOne);
		}
	}

	/** Returns the bound, plus what is lent beyond it. */
	int slots() {
		return this.bound + this.lent;
	}

	/** Lends as many slots again as the bound, once for all who saw the same number. */
	void stretch(int slotsSeen) {
		this.lock.lock();
		try {
			if (slots() == slotsSeen) {
				int bound = this.bound;
				this.lent = Math.min(slotsSeen, Integer.MAX_VALUE - bound);
			}
			this.room.signalAll();
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Sets the bound, and takes back what was lent. */
	void resize(int bound) {
		this.lent = 0;
		this.bound = bound;
		forgetLimit();
		signal(true);
	}

	/** Makes the next producer look again, after a change to what the limit rests on. */
	void forgetLimit() {
		this.counts.set(LIMIT, -this.timesForgotten.incrementAndGet());
	}

	void close(boolean followUpsAllowed) {
		this.counts.getAndUpdate(TAKEN, (word) -> word | (followUpsAllowed ? Long.MIN_VALUE : CLOSED_TO_ALL));
		signal(true);
	}

	private void signal(boolean all) {
		this.lock.lock();
		try {
			if (all) {
				this.room.signalAll();
			}
			else {
				this.room.signal();
			}
		}
		finally {
			this.lock.unlock();
		}
	}

	boolean isClosedTo(boolean followUp) {
		return isClosedTo(this.counts.get(TAKEN), followUp);
	}

	private static boolean isClosedTo(long word, boolean followUp) {
		return word < 0 && (!followUp || (word & CLOSED_TO_ALL) == CLOSED_TO_ALL);
	}

	boolean isClosed() {
		return this.counts.get(TAKEN) < 0;
	}

	/** Returns whether it is closed to all, and no slot is in use. */
	boolean isExhausted() {
		return isClosedTo(true) && used() == 0;
	}

	long taken() {
		return this.counts.get(TAKEN) & ~CLOSED_TO_ALL;
	}

	/** Returns the slots in use. Under traffic it errs low, and never high. */
	int used() {
		long taken = taken();
		return (int) Math.max(0, taken - this.freed.getAsLong());
	}

	int waiting() {
		return this.waiting;
	}

	/** Raises the peak to the given depth, and returns the peak. */
	int notePeak(int queued) {
		int peak = this.peakQueued.get();
		return (queued > peak) ? this.peakQueued.accumulateAndGet(queued, Math::max) : peak;
	}

}
