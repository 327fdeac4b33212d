package io.github.backpressure.internal.checkpoint;

import java.util.concurrent.CancellationException;

import org.jspecify.annotations.Nullable;

/**
 * A running task of any queue, as its own thread sees it. A timeout, {@code cancel(true)}
 * or an abort <em>stops</em> it, and it may then begin no further call.
 */
public abstract class StoppableTask {

	protected static final ThreadLocal<@Nullable StoppableTask> CURRENT = new ThreadLocal<>();

	private @Nullable Throwable failure;

	/** Returns the task that the calling thread is running, if any. */
	public static @Nullable StoppableTask current() {
		StoppableTask task = CURRENT.get();
		return (task != null && task.isRunning()) ? task : null;
	}

	/**
	 * Comes before new work, such as a request or another attempt.
	 * @throws CancellationException if the calling thread's task is stopped
	 */
	public static void refuseIfStopped() {
		StoppableTask task = current();
		if (task != null && !task.mayGoOn()) {
			throw stopped();
		}
	}

	public static CancellationException stopped() {
		return new CancellationException("The task has timed out, or was cancelled or aborted");
	}

	protected abstract boolean isRunning();

	/** Returns whether the task has been reported as stopped. */
	public abstract boolean isStopped();

	/**
	 * Returns whether the task may begin new work. If not, it is stopped by now, and its
	 * thread is interrupted anew, which ends a retry's back-off.
	 */
	public abstract boolean mayGoOn();

	/**
	 * As {@link #mayGoOn()}, in one step with the start of a call.
	 * @return true if the caller is to make the call, and then {@link #end} it
	 */
	public abstract boolean begin(Call call);

	/** Ends the call that began last. No cancellation of it is under way afterwards. */
	public abstract void end(boolean succeeded);

	/** Returns what makes the task count as failed even if it returns normally. */
	public final @Nullable Throwable failure() {
		return this.failure;
	}

	public final void setFailure(@Nullable Throwable failure) {
		this.failure = failure;
	}

	/** A call to a database. Its methods are for any thread. */
	public interface Call {

		/** Returns whether the call makes a change last if it succeeds. */
		boolean commits();

		/** Asks the server to give the call up, if it can. It may block. */
		void cancel() throws Exception;

	}

}
