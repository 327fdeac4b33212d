package io.github.backpressure.executor;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/**
 * A task that handles its own failure and returns normally, as Spring's task for a
 * {@code void} method does. It counts as failed if it has said so.
 *
 * @param <T> the type of the result
 */
final class SelfHandlingEntry<T extends @Nullable Object> extends TaskEntry<T> {

	/** True while such a task runs, or the failure that it has reported. */
	private static final ThreadLocal<@Nullable Object> CURRENT = new ThreadLocal<>();

	SelfHandlingEntry(Dispatcher dispatcher, Callable<T> task, TaskProfile profile) {
		super(dispatcher, task, profile);
	}

	static void report(Throwable failure) {
		// On another executor's thread nobody would collect it.
		if (CURRENT.get() != null) {
			CURRENT.set(failure);
		}
	}

	@Override
	protected @Nullable T call() throws Exception {
		// Under caller-runs one task runs inside another.
		Object outer = CURRENT.get();
		CURRENT.set(true);
		try {
			T result = super.call();
			if (CURRENT.get() instanceof Throwable failure) {
				throw (failure instanceof Exception exception) ? exception : new ExecutionException(failure);
			}
			return result;
		}
		finally {
			CURRENT.set(outer);
		}
	}

}
