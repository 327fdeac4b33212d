package io.github.backpressure.internal.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * A task given to {@code execute}. Nobody holds this entry's future, and the task may
 * hide one that cannot be reached, so it is never dropped, evicted or expired.
 */
final class PlainEntry extends Entry<@Nullable Void> {

	private final Runnable task;

	/** The task as it was submitted, before any decorator. */
	private final Runnable original;

	private @Nullable Supplier<@Nullable Runnable> successors;

	PlainEntry(Dispatcher dispatcher, Runnable task, Runnable original, TaskProfile profile) {
		super(dispatcher, profile);
		this.task = task;
		this.original = original;
	}

	/**
	 * Makes this entry stand for one task after another, which spares tiny tasks an entry
	 * each. Its outcome is then that of the last.
	 * @param successors counts the task that has just returned, if it supplies another
	 */
	void continueWith(Supplier<@Nullable Runnable> successors) {
		this.successors = successors;
	}

	@Override
	protected @Nullable Void call() {
		this.task.run();
		Supplier<@Nullable Runnable> successors = this.successors;
		for (Runnable next; successors != null && (next = successors.get()) != null;) {
			next.run();
		}
		return null;
	}

	@Override
	protected Runnable unstartedTask() {
		return this.original;
	}

	@Override
	protected void end(Outcome outcome, @Nullable Void value, @Nullable Throwable failure) {
		if (failure == null) {
			return;
		}
		if (outcome == Outcome.FAILED) {
			Thread thread = Thread.currentThread();
			thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
		}
		else if (this.original instanceof Future<?> future) {
			future.cancel(false);
		}
	}

	@Override
	boolean isDiscardable() {
		return false;
	}

	@Override
	boolean isCancellable() {
		return isCancellable(this.original);
	}

	/** A stage of a {@code CompletableFuture} ends that future only by running. */
	static boolean isCancellable(Object task) {
		return !(task instanceof CompletableFuture.AsynchronousCompletionTask);
	}

}
