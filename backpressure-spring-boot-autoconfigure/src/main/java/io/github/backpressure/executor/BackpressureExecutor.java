package io.github.backpressure.executor;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.Refusal;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.dispatch.JointShutdown;
import io.github.backpressure.dispatch.QueueBuilder;
import io.github.backpressure.internal.engine.Dispatcher;
import io.github.backpressure.internal.engine.PlainEntry;
import org.jspecify.annotations.Nullable;

/**
 * An executor with one exact bound on queued plus running tasks, and optionally a gate
 * that starts them only when the machine has room.
 * <p>
 * Every submission ends in exactly one outcome, and its future ends with it. A refusal,
 * and the failure of a task that was dropped, expired or aborted, is a {@link Refusal}.
 * Cancelling or completing a future calls its task off, and frees a queued task's slot at
 * once. A task given to {@link #execute} has no such future, so it is refused by a throw
 * and never dropped or expired.
 */
public class BackpressureExecutor implements ExecutorService, AutoCloseable {

	private final Dispatcher dispatcher;

	private final @Nullable UnaryOperator<Runnable> decorator;

	private final boolean synchronous;

	protected BackpressureExecutor(Builder builder) {
		this.synchronous = builder.synchronous;
		this.dispatcher = builder.dispatcher();
		this.decorator = AgentContext.around(builder.decorator);
	}

	/** Starts an executor, elastic unless other settings are given. */
	public static Builder builder(String name) {
		return new Builder(name);
	}

	/** Returns the operator's view of this executor. */
	public ManagedQueue queue() {
		return this.dispatcher;
	}

	@Override
	public void execute(Runnable task) {
		Objects.requireNonNull(task, "task");
		Runnable decorated = (this.decorator != null) ? this.decorator.apply(task) : task;
		Objects.requireNonNull(decorated, "The decorator returned null");
		if (this.synchronous) {
			this.dispatcher.runOnCaller(new PlainEntry(this.dispatcher.host(), decorated, task, TaskProfile.of(task)));
		}
		else {
			this.dispatcher.execute(decorated, task);
		}
	}

	@Override
	public Future<?> submit(Runnable task) {
		return submitForeign(Executors.callable(task), TaskProfile.of(task));
	}

	@Override
	public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
		return submit(Executors.callable(task, result), TaskProfile.of(task));
	}

	@Override
	public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
		return submitForeign(task, TaskProfile.of(task));
	}

	/** Submits a task that may come from a reactive library's scheduler. */
	private <T extends @Nullable Object> Future<T> submitForeign(Callable<T> task, TaskProfile profile) {
		return PlainEntry.hidesSubscriber(profile)
				? accept(new TaskEntry.Reactive<>(this.dispatcher.host(), decorate(task), profile), Long.MAX_VALUE)
				: submit(task, profile);
	}

	/** Submits a task of the given kind, priority and declared load. */
	public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task, TaskProfile profile) {
		return accept(
				new TaskEntry<>(this.dispatcher.host(), decorate(task), Objects.requireNonNull(profile, "profile")),
				Long.MAX_VALUE);
	}

	/**
	 * Submits a task whose failure reaches dependent stages in a
	 * {@code CompletionException}, as one from {@code supplyAsync} does.
	 */
	public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task, TaskProfile profile) {
		return accept(new TaskEntry.Completable<>(this.dispatcher.host(), decorate(task),
				Objects.requireNonNull(profile, "profile")), Long.MAX_VALUE);
	}

	/**
	 * Waits for this thread's turn among the executor's tasks, and then runs the task on
	 * this thread. It is a task like any other, except that no decorator wraps it. Within
	 * a task of this executor it runs at once, as part of that task.
	 * @throws RejectedExecutionException if it is refused, or an interrupt, the deadline
	 * or a shutdown ends the wait
	 * @throws CompletionException with a {@code TimeoutException} as its cause, if it
	 * runs past the executor's timeout
	 * @throws Exception if the task does
	 */
	public <T extends @Nullable Object> T callQueued(Callable<T> task) throws Exception {
		return callQueued(task, TaskProfile.of(task));
	}

	/** As {@link #callQueued(Callable)}, with the given kind, priority, load and key. */
	public <T extends @Nullable Object> T callQueued(Callable<T> task, TaskProfile profile) throws Exception {
		return this.dispatcher.callQueued(Objects.requireNonNull(task, "task"),
				Objects.requireNonNull(profile, "profile"), this.synchronous);
	}

	private <T extends @Nullable Object> Callable<T> decorate(Callable<T> task) {
		Objects.requireNonNull(task, "task");
		return (this.decorator != null) ? new DecoratedTask<>(task, this.decorator) : task;
	}

	private <T extends @Nullable Object> CompletableFuture<T> accept(TaskEntry<T> entry, long maxWaitNanos) {
		if (this.synchronous) {
			this.dispatcher.runOnCaller(entry);
		}
		else {
			this.dispatcher.submit(entry, maxWaitNanos);
		}
		return entry;
	}

	@Override
	public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
			throws InterruptedException {
		return this.<T>invocations(tasks, Long.MAX_VALUE).all();
	}

	@Override
	public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout,
			TimeUnit unit) throws InterruptedException {
		return this.<T>invocations(tasks, unit.toNanos(timeout)).all();
	}

	@Override
	public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
			throws InterruptedException, ExecutionException {
		try {
			return this.<T>invocations(tasks, Long.MAX_VALUE).any();
		}
		catch (TimeoutException ex) {
			throw new IllegalStateException("An unlimited wait timed out", ex);
		}
	}

	@Override
	public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout,
			TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
		return this.<T>invocations(tasks, unit.toNanos(timeout)).any();
	}

	private <T extends @Nullable Object> Invocations<T> invocations(Collection<? extends Callable<T>> tasks,
			long timeoutNanos) {
		return new Invocations<>(tasks,
				(task, maxWaitNanos) -> accept(
						new TaskEntry<>(this.dispatcher.host(), decorate(task), TaskProfile.of(task)), maxWaitNanos),
				timeoutNanos);
	}

	/** Refuses new tasks and finishes accepted ones, however long they take. */
	@Override
	public void shutdown() {
		this.dispatcher.shutdown().close(false);
	}

	/**
	 * Aborts all tasks and ends their futures. The returned ones can be run elsewhere.
	 */
	@Override
	public List<Runnable> shutdownNow() {
		return this.dispatcher.shutdown().shutdownNow();
	}

	@Override
	public boolean isShutdown() {
		return this.dispatcher.shutdown().isShutdown();
	}

	@Override
	public boolean isTerminated() {
		return this.dispatcher.shutdown().isTerminated();
	}

	@Override
	public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
		return this.dispatcher.shutdown().awaitTermination(unit.toNanos(timeout));
	}

	/** Shuts down by the configured mode, and waits, up to the configured timeout. */
	@Override
	public void close() {
		JointShutdown.run(List.of(this.dispatcher));
	}

	@Override
	public String toString() {
		return "Executor '" + this.dispatcher.name() + "'";
	}

	/** Builds a {@link BackpressureExecutor}. */
	public static final class Builder extends QueueBuilder<Builder> {

		private @Nullable UnaryOperator<Runnable> decorator;

		private boolean synchronous;

		private Builder(String name) {
			super(name, QueueSettings.elastic().build());
		}

		/** Sets what wraps each task, once, on the thread that submits it. */
		public Builder decorator(UnaryOperator<Runnable> decorator) {
			this.decorator = Objects.requireNonNull(decorator, "decorator");
			return this;
		}

		/**
		 * Makes every task run on the thread that submits it, whatever the capacity, the
		 * gate or a pause. It is meant for an application's tests.
		 */
		public Builder synchronous(boolean synchronous) {
			this.synchronous = synchronous;
			return this;
		}

		public BackpressureExecutor build() {
			return new BackpressureExecutor(this);
		}

		@Override
		protected Builder self() {
			return this;
		}

		private Dispatcher dispatcher() {
			return newDispatcher(null);
		}

	}

}
