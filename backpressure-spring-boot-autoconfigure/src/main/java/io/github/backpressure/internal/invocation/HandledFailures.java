package io.github.backpressure.internal.invocation;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;

import org.jspecify.annotations.Nullable;

/**
 * Makes a {@code void} method's exception count as a failure. Spring gives the exception
 * to the application's handler, and its task then returns normally.
 */
public final class HandledFailures {

	/** True while such a task runs, or the failure that it has reported. */
	private static final ThreadLocal<@Nullable Object> current = new ThreadLocal<>();

	private HandledFailures() {
	}

	/** Makes the task that runs on this thread fail once it returns. */
	public static void report(Throwable failure) {
		// On another executor's thread nobody would collect the failure.
		if (current.get() != null) {
			current.set(failure);
		}
	}

	/** Runs Spring's task, and throws the failure that was reported meanwhile. */
	static <T> T rethrow(Callable<T> task) throws Exception {
		// Under caller-runs one task runs inside another.
		Object outer = current.get();
		current.set(true);
		try {
			T result = task.call();
			if (current.get() instanceof Throwable failure) {
				throw (failure instanceof Exception exception) ? exception : new ExecutionException(failure);
			}
			return result;
		}
		finally {
			current.set(outer);
		}
	}

}
