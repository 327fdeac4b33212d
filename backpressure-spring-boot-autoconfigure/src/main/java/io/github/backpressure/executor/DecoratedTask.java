package io.github.backpressure.executor;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;

import org.jspecify.annotations.Nullable;

/**
 * Carries a task's result past a decorator, which knows only {@code Runnable}. As around
 * a {@code FutureTask}, the decorator does not see what the task throws.
 *
 * @param <T> the type of the result
 */
final class DecoratedTask<T extends @Nullable Object> implements Callable<T> {

	private final Runnable decorated;

	private boolean ran;

	private @Nullable T value;

	private @Nullable Throwable failure;

	DecoratedTask(Callable<T> task, UnaryOperator<Runnable> decorator) {
		this.decorated = Objects.requireNonNull(decorator.apply(() -> run(task)), "The decorator returned null");
	}

	private void run(Callable<T> task) {
		this.ran = true;
		try {
			this.value = task.call();
		}
		catch (Exception | Error ex) {
			this.failure = ex;
		}
	}

	@Override
	@SuppressWarnings("NullAway") // The value is null only where T allows it.
	public T call() throws Exception {
		this.decorated.run();
		if (this.failure instanceof Exception exception) {
			throw exception;
		}
		if (this.failure instanceof Error error) {
			throw error;
		}
		if (!this.ran) {
			throw new IllegalStateException("A task decorator returned without running its task");
		}
		return this.value;
	}

}
