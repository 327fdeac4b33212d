package io.github.backpressure.queue;

import java.lang.System.Logger.Level;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** Tests a delegate's head and removes it atomically, which no JDK queue offers. */
@SuppressWarnings("ReferenceEquality") // It is this very item that was judged.
final class HeadRemover<T> {

	/*
	 * Once items differ, every removal holds the lock and no insertion does. So the head
	 * can change between a peek and a poll only in a delegate that sorts, and there the
	 * item that came out in its stead can be put back.
	 */

	/**
	 * Before Java 24, a monitor would pin a virtual thread that waits for the delegate.
	 */
	private final ReentrantLock lock = new ReentrantLock();

	private final ItemUniformity uniformity;

	private final RateLimitedLogger failures = RateLimitedLogger.once(HeadRemover.class);

	private final String queueName;

	private final BlockingQueue<T> delegate;

	private final Gate gate;

	HeadRemover(String queueName, BlockingQueue<T> delegate, Gate gate, ItemUniformity uniformity) {
		this.queueName = queueName;
		this.delegate = delegate;
		this.gate = gate;
		this.uniformity = uniformity;
	}

	@Nullable T pollIfStill(T judged) {
		return pollIf((head) -> head == judged);
	}

	/** Returns the head if it is tiny, as the item that began the batch was. */
	@Nullable T pollIfTiny(PermitScope scope) {
		return pollIf((head) -> isTiny(head, scope));
	}

	private @Nullable T pollIf(Predicate<T> covered) {
		if (!this.uniformity.enter()) {
			return peekAndPoll(covered);
		}
		try {
			return this.delegate.poll();
		}
		finally {
			this.uniformity.leave();
		}
	}

	private @Nullable T peekAndPoll(Predicate<T> covered) {
		this.lock.lock();
		try {
			T head = this.delegate.peek();
			return (head != null && covered.test(head)) ? pollExpecting(head) : null;
		}
		finally {
			this.lock.unlock();
		}
	}

	boolean isTiny(T item) {
		return this.gate.exempts(profileOf(item));
	}

	private boolean isTiny(T item, PermitScope scope) {
		TaskProfile profile = profileOf(item);
		if (profile != scope.tiny) {
			if (!this.gate.exempts(profile)) {
				return false;
			}
			scope.tiny = profile;
		}
		return true;
	}

	private @Nullable T pollExpecting(T head) {
		T item = this.delegate.poll();
		// If a full delegate cannot take the item back, it runs on the head's permit.
		return (item == head || item == null || !this.delegate.offer(item)) ? item : null;
	}

	/** Runs a removal that does not pass the gate, and returns its result. */
	boolean remove(BooleanSupplier removal) {
		this.lock.lock();
		try {
			return removal.getAsBoolean();
		}
		finally {
			this.lock.unlock();
		}
	}

	TaskProfile profileOf(T item) {
		if (item instanceof ProfiledTask<?> task) {
			return task.profile;
		}
		try {
			return TaskProfile.of(item);
		}
		catch (RuntimeException ex) {
			// If rethrown, the item would stay the head and fail every poll.
			this.failures.log(Level.WARNING, () -> "An item of queue '" + this.queueName
					+ "' failed to state its load or priority, and is judged by its class", ex);
			return TaskProfile.ofType(item.getClass());
		}
	}

}
