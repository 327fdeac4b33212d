package io.github.backpressure.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.engine.Entry;
import org.jspecify.annotations.Nullable;

/**
 * A submitted task, whose failure is reported as a {@code FutureTask} reports it.
 *
 * @param <T> the type of the result
 */
class TaskEntry<T extends @Nullable Object> extends Entry<T> {

	/** Let go of at the end, as the future may be kept long after. */
	private @Nullable Callable<T> task;

	TaskEntry(Host host, Callable<T> task, TaskProfile profile) {
		super(host, profile);
		this.task = task;
	}

	@Override
	protected @Nullable T call() throws Exception {
		Callable<T> task = this.task;
		if (task == null) {
			throw new CancellationException();
		}
		return task.call();
	}

	@Override
	protected final Runnable handBack() {
		Callable<T> task = this.task;
		return new FutureTask<>((task != null) ? task : this::call);
	}

	@Override
	protected final void end(Outcome outcome, @Nullable T value, @Nullable Throwable failure) {
		this.task = null;
		boolean wrap = outcome == Outcome.FAILED && failure != null && needsWrapping(failure);
		super.end(outcome, value, wrap ? new CompletionException(failure) : failure);
	}

	/** Unwrapped, the one would pass for a cancellation and the other lose a layer. */
	boolean needsWrapping(Throwable failure) {
		return failure instanceof CancellationException || failure instanceof CompletionException;
	}

	/**
	 * A reactive scheduler's task. Nobody reads its future, so like a task given to
	 * {@code execute} it must run, or be refused by a throw.
	 */
	static final class Reactive<T extends @Nullable Object> extends TaskEntry<T> {

		Reactive(Host host, Callable<T> task, TaskProfile profile) {
			super(host, task, profile);
		}

		@Override
		protected boolean isDiscardable() {
			return false;
		}

	}

	/** A task whose failure is reported as {@code supplyAsync} reports it. */
	static final class Completable<T extends @Nullable Object> extends TaskEntry<T> {

		Completable(Host host, Callable<T> task, TaskProfile profile) {
			super(host, task, profile);
		}

		@Override
		boolean needsWrapping(Throwable failure) {
			return !(failure instanceof CompletionException);
		}

	}

}
