package io.github.backpressure.queue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jspecify.annotations.Nullable;

/** The consumers' end of a queue: hands out the head when the gate gives a permit. */
final class GatedPoller<T> {

	/*
	 * The head is judged with no lock held, and then removed only if it is still the
	 * head; the loser of a race gives its permit back and looks again.
	 */

	private final HeadRemover<T> head;

	private final ConsumerSignal signal;

	private final Permits permits;

	private final BlockingQueue<T> delegate;

	private final Gate gate;

	/** A thread has one scope for each queue that it consumes. */
	@SuppressWarnings("ThreadLocalUsage")
	private final ThreadLocal<PermitScope> scopes = ThreadLocal.withInitial(PermitScope::new);

	/** Moves with each sample and each change of settings, which ends every batch. */
	private final AtomicInteger epoch = new AtomicInteger();

	private final LongSupplier recheckNanos = this::recheckNanos;

	private final BiConsumer<Permit, Boolean> start = this::start;

	GatedPoller(BlockingQueue<T> delegate, Gate gate, HeadRemover<T> head, ConsumerSignal signal, Permits permits) {
		this.delegate = delegate;
		this.gate = gate;
		this.head = head;
		this.signal = signal;
		this.permits = permits;
	}

	@Nullable T poll() {
		PermitScope scope = this.scopes.get();
		if (scope.isInBatch(this.epoch.get())) {
			T item = this.head.pollIfTiny(scope);
			if (item != null) {
				// Nobody is woken: with a head in the queue, the leader is on its timer.
				scope.count();
				return item;
			}
		}
		end(scope);
		return pollJudged(scope);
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
		for (long left = timeoutNanos; left > 0; left = ConsumerSignal.remaining(timeoutNanos, start)) {
			this.signal.await(left, this.recheckNanos);
			T item = poll();
			if (item != null) {
				return item;
			}
		}
		return null;
	}

	private long recheckNanos() {
		T head = this.delegate.peek();
		if (head == null) {
			return ConsumerSignal.FOREVER;
		}
		long delay = (this.delegate instanceof DelayQueue) ? ((Delayed) head).getDelay(TimeUnit.NANOSECONDS) : 0;
		// A second consumer of tiny items only gets in the way of the first.
		long backOff = this.head.isTiny(head) ? ConsumerSignal.DEBOUNCE_NANOS : 0;
		return Math.max(Math.max(delay, backOff), this.gate.recheckNanos());
	}

	private @Nullable T pollJudged(PermitScope scope) {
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
			T item = take(head, profile, permit, scope, epoch);
			if (item != null || isStillHead(head)) {
				return item;
			}
		}
		this.gate.clearHold();
		this.signal.signalEmpty();
		return null;
	}

	private @Nullable T take(T head, TaskProfile profile, Permit permit, PermitScope scope, int epoch) {
		this.permits.hold(permit);
		T item = null;
		try {
			boolean tiny = this.gate.exempts(profile);
			item = this.head.pollIfStill(head);
			if (item != null) {
				scope.begin(tiny, epoch);
				if (!OutOfMemory.tolerate(this.start, permit, tiny)) {
					// The item has left the queue, so it is returned unmeasured.
					scope.discardMeasurement();
				}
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
	private void start(Permit permit, boolean tiny) {
		if (!tiny) {
			wakeIfWork();
		}
		this.gate.start(permit, 0, 0);
	}

	/** A delay queue shows a head that it will not give up yet. */
	@SuppressWarnings("ReferenceEquality")
	private boolean isStillHead(T head) {
		return this.delegate instanceof DelayQueue && this.delegate.peek() == head;
	}

	/** Ends the calling thread's item. */
	void finish() {
		if (end(this.scopes.get())) {
			wakeIfWork();
		}
	}

	/** Ends the calling thread's item, unless its permit also covers the next. */
	void finishUnlessInBatch() {
		if (!this.scopes.get().isInBatch(this.epoch.get())) {
			finish();
		}
	}

	/** Keeps the calling thread's item from being learned from. */
	void discardMeasurement() {
		this.scopes.get().discardMeasurement();
	}

	private boolean end(PermitScope scope) {
		boolean open = scope.end();
		if (open) {
			this.permits.release(scope.isMeasured());
		}
		return open;
	}

	/** Has the head judged afresh, because readings or settings have changed. */
	void reconsider() {
		this.epoch.incrementAndGet();
		wakeIfWork();
	}

	void wakeIfWork() {
		if (this.signal.needsSignal() && !this.delegate.isEmpty()) {
			this.signal.signal();
		}
	}

}
