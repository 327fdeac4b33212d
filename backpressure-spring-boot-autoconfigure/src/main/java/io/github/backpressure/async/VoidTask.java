package io.github.backpressure.async;

import java.util.concurrent.Callable;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

/**
 * The task of a {@code void} method. Spring hands such a method's exception to the
 * application's handler and returns normally, so this throws it again afterwards, for the
 * executor to count.
 *
 * @param <T> the result of Spring's task
 */
final class VoidTask<T> implements Callable<T> {

	/** Sits between Spring's task and the method, where the exception can be seen. */
	static final MethodInterceptor FAILURE_RECORDER = VoidTask::record;

	/** The running task, or the exception that its method threw. */
	private static final ThreadLocal<@Nullable Object> state = new ThreadLocal<>();

	private final Callable<T> task;

	VoidTask(Callable<T> task) {
		this.task = task;
	}

	@Override
	public T call() throws Exception {
		Object outer = state.get();
		state.set(this);
		try {
			T result = this.task.call();
			if (state.get() instanceof Throwable failure) {
				ReflectionUtils.rethrowException(failure);
			}
			return result;
		}
		finally {
			state.set(outer);
		}
	}

	private static @Nullable Object record(MethodInvocation invocation) throws Throwable {
		try {
			return invocation.proceed();
		}
		catch (Throwable ex) {
			// On another executor's thread nobody would collect it.
			if (state.get() != null) {
				state.set(ex);
			}
			throw ex;
		}
	}

}
