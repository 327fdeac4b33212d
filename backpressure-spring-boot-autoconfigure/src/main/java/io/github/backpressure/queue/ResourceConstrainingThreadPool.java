package io.github.backpressure.queue;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.LoadAware;
import io.github.backpressure.constraint.Prioritized;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ThreadPoolExecutor} whose every task passes the gate of its
 * {@link ResourceConstrainingQueue}. A plain one gives a new worker its first task
 * directly, and hides a submitted task's class, {@link LoadAware load} and
 * {@link Prioritized priority} in a future.
 * <p>
 * The core pool size is the most tasks that run at once. Threads start on demand and
 * retire after a minute without work.
 */
public final class ResourceConstrainingThreadPool extends ThreadPoolExecutor {

	/**
	 * A completion service, as behind {@code invokeAny}, asks for a future and at once
	 * hides it in one of its own. This carries the profile across.
	 */
	private static final ThreadLocal<TaskProfile> LAST_PROFILE = new ThreadLocal<>();

	private final GatedHead<Runnable> head;

	/**
	 * Creates a pool.
	 * @param threads the most tasks that run at once
	 * @param queue the queue, which no other pool or consumer may use
	 */
	public ResourceConstrainingThreadPool(int threads, ResourceConstrainingQueue<Runnable> queue) {
		super(checked(threads), threads, 1, TimeUnit.MINUTES, queue);
		this.head = queue.head;
		allowCoreThreadTimeOut(true);
	}

	private static int checked(int threads) {
		if (threads < 1) {
			throw new IllegalArgumentException("A pool needs 1 thread or more, but was given " + threads);
		}
		return threads;
	}

	@Override
	public void execute(Runnable command) {
		Runnable task = withProfile(Objects.requireNonNull(command, "command"));
		if (isShutdown() || !getQueue().offer(task) || (isShutdown() && remove(task))) {
			getRejectedExecutionHandler().rejectedExecution(task, this);
			return;
		}
		try {
			prestartCoreThread();
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			// Unless a worker has it already, the caller must know that it will not run.
			if (remove(task)) {
				throw ex;
			}
		}
	}

	private static Runnable withProfile(Runnable task) {
		if (task instanceof Future && task.getClass().getNestHost() == ExecutorCompletionService.class) {
			TaskProfile profile = LAST_PROFILE.get();
			LAST_PROFILE.remove();
			return (profile != null) ? new ProfiledTask<>(Executors.callable(task), profile) : task;
		}
		return task;
	}

	@Override
	protected <V> RunnableFuture<V> newTaskFor(Runnable task, V result) {
		return newTask(Executors.callable(task, result), TaskProfile.of(task));
	}

	@Override
	protected <V> RunnableFuture<V> newTaskFor(Callable<V> task) {
		return newTask(task, TaskProfile.of(task));
	}

	private static <V> RunnableFuture<V> newTask(Callable<V> task, TaskProfile profile) {
		LAST_PROFILE.set(profile);
		return new ProfiledTask<>(task, profile);
	}

	@Override
	protected void beforeExecute(Thread worker, Runnable task) {
		if (task instanceof Future<?> future && future.isCancelled()) {
			this.head.permits.discardMeasurement();
		}
		try {
			// Workers retire while the gate is shut, and are needed again when it opens.
			if (!getQueue().isEmpty()) {
				prestartCoreThread();
			}
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			// A throw from here would lose the task, and the next one tries again.
		}
	}

	@Override
	protected void afterExecute(Runnable task, @Nullable Throwable failure) {
		if (failure != null || isShutdown() || this.head.permits.batch() == null) {
			this.head.finish();
		}
	}

	/** Sets the most tasks that run at once, which must be 1 or more. */
	@Override
	public void setCorePoolSize(int threads) {
		// The core size may never be above the maximum.
		setMaximumPoolSize(Math.max(checked(threads), getCorePoolSize()));
		super.setCorePoolSize(threads);
		setMaximumPoolSize(threads);
	}

	/**
	 * Sets what becomes of a task that the queue has no room for.
	 * @throws IllegalArgumentException for the JDK's caller-runs and discard-oldest
	 * policies, which cannot work with a gate
	 */
	@Override
	public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
		if (handler instanceof CallerRunsPolicy) {
			throw new IllegalArgumentException("CallerRunsPolicy would run tasks that have not passed the gate");
		}
		if (handler instanceof DiscardOldestPolicy) {
			throw new IllegalArgumentException("DiscardOldestPolicy would retry without end while the head is held");
		}
		super.setRejectedExecutionHandler(handler);
	}

}
