package io.github.backpressure.queue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;
import io.github.backpressure.constraint.TaskProfile;

/** The consumers' end of a queue: hands out the head when the gate gives a permit. */
final class Outlet<T> {

	/*
	 * The head is judged with no lock held, and then removed only if it is still the
	 * head; the loser of a race gives its permit back and looks again.
	 */

	final Head<T> head;

	final Lookout lookout = new Lookout();

	final Permits permits;

	private final BlockingQueue<T> delegate;

	private final Gate gate;

	/** A thread has a turn at each queue that it consumes. */
	@SuppressWarnings("ThreadLocalUsage")
	private final ThreadLocal<Turn> turns = ThreadLocal.withInitial(Turn::new);

	/** Moves with each sample and each change of settings, which ends every run. */
	private final AtomicInteger epoch = new AtomicInteger();

	private final LongSupplier patience = this::patience;

	Outlet(String name, BlockingQueue<T> delegate, Gate gate) {
		this.delegate = delegate;
		this.gate = gate;
		this.head = new Head<>(name, delegate, gate);
		this.permits = new Permits(gate);
	}

	@Nullable T poll() {
		Turn turn = this.turns.get();
		if (turn.isRunning(this.epoch.get())) {
			T item = this.head.pollIfTiny(turn);
			if (item != null) {
				// Nobody is woken: with a head in the queue, a watcher is on its timer.
				turn.count();
				return item;
			}
		}
		end(turn);
		return pollJudged(turn);
	}

	@Nullable T poll(long timeoutNanos) throws InterruptedException {
		if (Thread.interrupted()) {
			finish();
			throw new InterruptedException();
		}
		T item = poll();
		return (item != null || timeoutNanos <= 0) ? item : await(timeoutNanos);
	}

	private @Nullable T await(long timeoutNanos) throws InterruptedException {
		long start = System.nanoTime();
		for (long left = timeoutNanos; left > 0; left = Lookout.remaining(timeoutNanos, start)) {
			this.lookout.await(left, this.patience);
			T item = poll();
			if (item != null) {
				return item;
			}
		}
		return null;
	}

	private long patience() {
		T head = this.delegate.peek();
		if (head == null) {
			return Lookout.FOREVER;
		}
		long delay = (this.delegate instanceof DelayQueue) ? ((Delayed) head).getDelay(TimeUnit.NANOSECONDS) : 0;
		// A second consumer of tiny items only gets in the way of the first.
		long leeway = this.head.isTiny(head) ? Lookout.NAP_NANOS : 0;
		return Math.max(Math.max(delay, leeway), this.gate.recheckNanos());
	}

	private @Nullable T pollJudged(Turn turn) {
		for (T head = this.delegate.peek(); head != null; head = this.delegate.peek()) {
			int epoch = this.epoch.get();
			TaskProfile profile = this.head.profileOf(head);
			Permit permit = this.gate.tryAcquire(profile);
			if (permit == null) {
				if (this.permits.reclaimFromDead()) {
					continue;
				}
				return null;
			}
			T item = take(head, profile, permit, turn, epoch);
			if (item != null || isStillHead(head)) {
				return item;
			}
		}
		this.gate.clearHold();
		this.lookout.signalEmpty();
		return null;
	}

	private @Nullable T take(T head, TaskProfile profile, Permit permit, Turn turn, int epoch) {
		this.permits.hold(permit);
		T item = null;
		try {
			boolean tiny = this.gate.exempts(profile);
			item = this.head.pollIfStill(head);
			if (item != null) {
				turn.begin(tiny, epoch);
				start(permit, turn, tiny);
			}
			return item;
		}
		finally {
			if (item == null) {
				this.permits.release(false);
			}
		}
	}

	/** Waking a thread takes longer than a tiny item, so it is not done for one. */
	private void start(Permit permit, Turn turn, boolean tiny) {
		try {
			if (!tiny) {
				wakeIfWork();
			}
			this.gate.start(permit, 0, false);
		}
		catch (OutOfMemoryError ex) {
			// One lesson is lost; the item, which has left the queue, must not be.
			turn.spoil();
		}
	}

	/** A delay queue shows a head that it will not give up yet. */
	@SuppressWarnings("ReferenceEquality")
	private boolean isStillHead(T head) {
		return this.delegate instanceof DelayQueue && this.delegate.peek() == head;
	}

	/** Ends the calling thread's item. */
	void finish() {
		if (end(this.turns.get())) {
			wakeIfWork();
		}
	}

	/** Ends the calling thread's item, unless its permit also covers the next. */
	void finishUnlessInRun() {
		if (!this.turns.get().isRunning(this.epoch.get())) {
			finish();
		}
	}

	/** Keeps the calling thread's item from being learned from. */
	void disregard() {
		this.turns.get().spoil();
	}

	private boolean end(Turn turn) {
		boolean open = turn.end();
		if (open) {
			this.permits.release(turn.isMeasured());
		}
		return open;
	}

	/** Has the head judged afresh, because readings or settings have changed. */
	void reconsider() {
		this.epoch.incrementAndGet();
		wakeIfWork();
	}

	void wakeIfWork() {
		if (this.lookout.needsSignal() && !this.delegate.isEmpty()) {
			this.lookout.signal();
		}
	}

}
