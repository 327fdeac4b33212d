package io.github.backpressure.internal.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * A task given to {@code execute}. Nobody holds this entry's future, and the task may
 * hide one that cannot be reached, so it is never dropped, evicted or expired.
 */
public final class PlainEntry extends Entry<@Nullable Void> {

	private final Runnable task;

	/** The task as it was submitted, before any decorator. */
	private final Runnable original;

	private @Nullable Supplier<@Nullable Runnable> successors;

	/** Written before the entry is settled. */
	private boolean handedBack;

	public PlainEntry(Host host, Runnable task, Runnable original, TaskProfile profile) {
		super(host, profile);
		this.task = task;
		this.original = original;
	}

	/**
	 * Returns whether a task belongs to Reactor or RxJava, whose subscriber gets a signal
	 * only if the task runs.
	 */
	public static boolean hidesSubscriber(TaskProfile profile) {
		return profile.kind().startsWith("reactor.core.scheduler.") || profile.kind().startsWith("io.reactivex.");
	}

	/**
	 * Makes this entry stand for one task after another, which spares tiny tasks an entry
	 * each. Its outcome is then that of the last.
	 * @param successors counts the task that has just returned, if it supplies another
	 */
	void continueWith(Supplier<@Nullable Runnable> successors) {
		this.successors = successors;
	}

	@Override
	protected @Nullable Void call() {
		this.task.run();
		Supplier<@Nullable Runnable> successors = this.successors;
		TaskThread thread = thread();
		for (Runnable next; successors != null && thread.failure() == null && (next = successors.get()) != null;) {
			next.run();
		}
		return null;
	}

	@Override
	protected Runnable handBack() {
		this.handedBack = true;
		return this.original;
	}

	@Override
	protected void end(Outcome outcome, @Nullable Void value, @Nullable Throwable failure) {
		if (failure != null && outcome == Outcome.FAILED) {
			Thread thread = Thread.currentThread();
			thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
		}
		else if (failure != null && this.original instanceof Future<?> future) {
			future.cancel(false);
		}
	}

	@Override
	protected boolean isDiscardable() {
		return false;
	}

	/** A stage of a {@code CompletableFuture} ends that future only by running. */
	@Override
	protected boolean isCancellable() {
		return !(this.original instanceof CompletableFuture.AsynchronousCompletionTask)
				&& !hidesSubscriber(this.profile);
	}

	@Override
	boolean isObserved() {
		return !this.handedBack && this.original instanceof Future;
	}

	@Override
	Object handle() {
		return this.original;
	}

}
