package io.github.backpressure.internal.invocation;

import io.github.backpressure.constraint.TaskProfile;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * What an executor needs to know of an {@code @Async} call. Spring submits an opaque
 * lambda, so this travels beside it on the calling thread.
 *
 * @param profile the kind, priority and declared load of the task
 * @param returnsVoid whether Spring will keep the method's failure to itself
 */
public record AsyncCall(TaskProfile profile, boolean returnsVoid) {

	/** Cleared with {@code set(null)}: {@code remove()} would cost an entry a call. */
	private static final ThreadLocal<@Nullable AsyncCall> current = new ThreadLocal<>();

	/** Lets Spring submit the invocation, while {@link #take()} returns this call. */
	public @Nullable Object submit(MethodInvocation invocation) throws Throwable {
		current.set(this);
		try {
			return this.returnsVoid ? HandledFailures.submit(invocation) : invocation.proceed();
		}
		finally {
			current.set(null);
		}
	}

	/**
	 * Returns the call that is being submitted, once: a task that runs on the calling
	 * thread may submit others.
	 */
	public static @Nullable AsyncCall take() {
		AsyncCall call = current.get();
		if (call != null) {
			current.set(null);
		}
		return call;
	}

}
