package io.github.backpressure.internal.engine;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * A task that its submitter runs itself, once its turn has come. Nobody holds its future.
 * Its fields are confined to that thread, except where they are volatile.
 *
 * @param <T> the type of the result
 */
final class CallerEntry<T extends @Nullable Object> extends Entry<T> {

	final Thread caller = Thread.currentThread();

	private final Callable<T> task;

	/** Whether it is to start beyond the limit, which ends a deadlock. */
	volatile boolean compensated;

	private @Nullable T value;

	private @Nullable Throwable failure;

	CallerEntry(Host host, Callable<T> task, TaskProfile profile) {
		super(host, profile);
		this.task = task;
	}

	void wake() {
		if (isObserved()) {
			LockSupport.unpark(this.caller);
		}
	}

	@Override
	protected T call() throws Exception {
		return this.task.call();
	}

	/** The caller is refused, so the task is not for anyone else to run. */
	@Override
	protected @Nullable Runnable handBack() {
		return null;
	}

	@Override
	protected void end(Outcome outcome, @Nullable T value, @Nullable Throwable failure) {
		if (isDiscarded()) {
			wake();
		}
		else {
			this.value = value;
			this.failure = failure;
		}
	}

	/**
	 * Any shutdown refuses a waiting caller, who could not tell a cancellation's cause.
	 */
	@Override
	protected boolean isCancellable() {
		return false;
	}

	@Override
	boolean isObserved() {
		return this.caller != Thread.currentThread();
	}

	/** Returns what the task of a settled entry returned, or throws why it did not. */
	@SuppressWarnings("NullAway") // The value is null only where T allows it.
	T result() throws Exception {
		Throwable failure = isDiscarded() ? explainDiscard() : this.failure;
		if (failure == null) {
			return this.value;
		}
		if (failure instanceof Error error) {
			throw error;
		}
		// A TimeoutException is checked, and the caller's method need not declare it.
		throw (failure instanceof Exception exception && !hasTimedOut()) ? exception : new CompletionException(failure);
	}

}
