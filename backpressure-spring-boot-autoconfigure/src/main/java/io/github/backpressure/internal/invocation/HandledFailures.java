package io.github.backpressure.internal.invocation;

import io.github.backpressure.internal.checkpoint.StoppableTask;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@code void} method's exception count as a failure. Spring gives the exception
 * to the application's handler, and its task then returns normally. The failure is noted
 * on the thread, so it counts whatever has wrapped the task.
 */
public final class HandledFailures {

	private HandledFailures() {
	}

	/** Makes the task that runs on this thread, if any, count as failed. */
	public static void report(Throwable failure) {
		StoppableTask task = StoppableTask.current();
		if (task != null) {
			task.setFailure(failure);
		}
	}

	/** Lets Spring submit a method. Run on this thread, it does not fail its caller. */
	public static @Nullable Object submit(MethodInvocation invocation) throws Throwable {
		StoppableTask caller = StoppableTask.current();
		if (caller == null) {
			return invocation.proceed();
		}
		Throwable failure = caller.failure();
		try {
			return invocation.proceed();
		}
		finally {
			caller.setFailure(failure);
		}
	}

}
