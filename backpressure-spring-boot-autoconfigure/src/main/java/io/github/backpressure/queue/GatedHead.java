package io.github.backpressure.queue;

import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import io.github.backpressure.internal.support.OutOfMemory;
import io.github.backpressure.internal.support.RateLimitedLogger;
import io.github.backpressure.queue.Permits.Held;
import org.jspecify.annotations.Nullable;

/** Hands out a delegate's head when the gate gives a permit for it. */
@SuppressWarnings("ReferenceEquality") // It is this very item that was judged.
final class GatedHead<T> {

	/*
	 * The head is judged with no lock held, and then removed only if it is still the
	 * head; the loser of a race gives its permit back and looks again.
	 *
	 * Every removal holds the lock and no insertion does. So the head can change between
	 * a peek and a poll only in a delegate that sorts, and there the item that came out
	 * in its stead can be put back. Before Java 24, a monitor would pin a virtual thread
	 * that waits for the delegate.
	 */

	@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
	private static final BiConsumer<Gate, Permit> START = (gate, permit) -> gate.start(permit, 0, 0);

	final Permits permits;

	private final ReentrantLock lock = new ReentrantLock();

	private final ConsumerSignal signal = new ConsumerSignal();

	private final RateLimitedLogger failures = RateLimitedLogger.once(GatedHead.class);

	private final String queueName;

	private final BlockingQueue<T> delegate;

	private final Gate gate;

	GatedHead(String queueName, BlockingQueue<T> delegate, Gate gate) {
		this.queueName = queueName;
		this.delegate = delegate;
		this.gate = gate;
		this.permits = new Permits(gate);
	}

	@Nullable T poll(long timeoutNanos) throws InterruptedException {
		if (Thread.interrupted()) {
			finish();
			throw new InterruptedException();
		}
		T item = poll();
		long start = (item == null) ? System.nanoTime() : 0;
		for (long left = timeoutNanos; item == null && left > 0; left = timeoutNanos - (System.nanoTime() - start)) {
			this.signal.await(left, this::recheckNanos);
			item = poll();
		}
		return item;
	}

	private long recheckNanos() {
		T head = this.delegate.peek();
		if (head == null) {
			return ConsumerSignal.FOREVER;
		}
		long delay = (this.delegate instanceof DelayQueue) ? ((Delayed) head).getDelay(TimeUnit.NANOSECONDS) : 0;
		return Math.max(delay, this.gate.recheckNanos());
	}

	/** Ends the calling thread's last item, and returns the next if it may start. */
	@Nullable T poll() {
		Held batch = this.permits.batch();
		T item = (batch != null) ? removeIf((head) -> profileOf(head).equals(batch.permit.profile())) : null;
		if (batch != null && item != null) {
			batch.itemsLeft--;
			return item;
		}
		this.permits.release();
		return pollJudged();
	}

	private @Nullable T pollJudged() {
		for (T head = this.delegate.peek(); head != null; head = this.delegate.peek()) {
			int epoch = this.permits.epoch();
			Permit permit = this.gate.tryAcquire(profileOf(head));
			if (permit == null && this.permits.reclaimFromDead()) {
				continue;
			}
			T item = (permit != null) ? take(head, this.permits.hold(permit, epoch)) : null;
			// A delay queue shows a head that it will not give up yet.
			if (permit == null || item != null
					|| (this.delegate instanceof DelayQueue && this.delegate.peek() == head)) {
				return item;
			}
		}
		this.gate.clearHold();
		return null;
	}

	private @Nullable T take(T judged, Held held) {
		T item = null;
		try {
			item = removeIf((head) -> head == judged);
		}
		finally {
			if (item == null) {
				held.measured = false;
				this.permits.release();
			}
		}
		if (item != null) {
			// Waking a thread takes longer than a tiny item, so it is not done for one.
			if (!this.gate.exempts(held.permit.profile())) {
				wakeIfWork();
			}
			// The item has left the queue, so on a full heap it is returned unmeasured.
			held.measured &= OutOfMemory.tolerate(START, this.gate, held.permit);
		}
		return item;
	}

	/**
	 * Moves items until the gate holds one. A thread that was running an item still is.
	 */
	int drainTo(Collection<? super T> target, int maxItems) {
		Held taken = this.permits.current();
		int drained = 0;
		try {
			this.permits.discardMeasurement();
			this.permits.release();
			for (T item; drained < maxItems && (item = poll()) != null; drained++) {
				this.permits.discardMeasurement();
				target.add(item);
			}
			return drained;
		}
		finally {
			this.permits.release();
			if (taken != null) {
				Held again = this.permits.hold(this.gate.acquire(taken.permit.profile()), this.permits.epoch());
				// It was not judged, so it must not carry further items through.
				again.itemsLeft = 0;
				this.gate.start(again.permit, 0, 0);
			}
			wakeIfWork();
		}
	}

	/** Tests the head and removes it in one step, which no JDK queue offers. */
	private @Nullable T removeIf(Predicate<T> covered) {
		this.lock.lock();
		try {
			T head = this.delegate.peek();
			T item = (head != null && covered.test(head)) ? this.delegate.poll() : null;
			// If a full delegate cannot take the item back, it runs on the head's permit.
			return (item == head || item == null || !this.delegate.offer(item)) ? item : null;
		}
		finally {
			this.lock.unlock();
		}
	}

	/** Runs a removal that does not pass the gate, and returns its result. */
	boolean removeUngated(BooleanSupplier removal) {
		this.lock.lock();
		try {
			return removal.getAsBoolean();
		}
		finally {
			this.lock.unlock();
			wakeIfWork();
		}
	}

	private TaskProfile profileOf(T item) {
		try {
			return (item instanceof ProfiledTask<?> task) ? task.profile : TaskProfile.of(item);
		}
		catch (RuntimeException ex) {
			// If rethrown, the item would stay the head and fail every poll.
			this.failures.log(Level.WARNING, () -> "An item of queue '" + this.queueName
					+ "' failed to state its load or priority, and is judged by its class", ex);
			return TaskProfile.ofType(item.getClass());
		}
	}

	/** Ends the calling thread's item. */
	void finish() {
		if (this.permits.release()) {
			wakeIfWork();
		}
	}

	/** Has the head judged afresh, because readings or settings have changed. */
	void reconsider() {
		this.permits.endBatches();
		wakeIfWork();
	}

	/** Wakes a consumer, unless the item is behind a head that one is waiting for. */
	void onInsertion(T item) {
		if (!this.signal.isPending() && (!this.signal.isTimed() || this.delegate.peek() == item)) {
			this.signal.signal();
		}
	}

	private void wakeIfWork() {
		if (!this.signal.isPending() && !this.delegate.isEmpty()) {
			this.signal.signal();
		}
	}

}
