package io.github.backpressure.async;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.internal.invocation.AsyncCall;

import org.springframework.core.task.AsyncTaskExecutor;

/**
 * A {@link BackpressureExecutor} for {@code @Async}. It owns every future that it hands
 * out, so that dropping, expiry and shutdown can end them, and it refuses with
 * {@link TaskRefusedException}.
 */
public class BackpressureTaskExecutor extends BackpressureExecutor implements AsyncTaskExecutor {

	public BackpressureTaskExecutor(BackpressureExecutor.Builder builder) {
		super(builder.refusals(TaskRefusedException::new));
	}

	@Override
	public <T> Future<T> submit(Callable<T> task) {
		AsyncCall call = AsyncCall.take();
		if (call == null) {
			return super.submit(task);
		}
		return submit(task, call.profile());
	}

	@Override
	public <T> CompletableFuture<T> submitCompletable(Callable<T> task) {
		AsyncCall call = AsyncCall.take();
		return submitCompletable(task, (call != null) ? call.profile() : TaskProfile.of(task));
	}

	@Override
	public CompletableFuture<Void> submitCompletable(Runnable task) {
		return submitCompletable(Executors.<Void>callable(task, null), TaskProfile.of(task));
	}

}
