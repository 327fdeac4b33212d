package io.github.backpressure.internal.checkpoint;

import java.time.Duration;
import java.util.concurrent.CancellationException;

import org.jspecify.annotations.Nullable;

/**
 * A running task of a resource-constraining queue, as its own thread sees it. A method
 * that may pause throws {@link CancellationException} if an interrupt ends the pause, and
 * leaves the thread interrupted.
 */
public abstract class GatedTask {

	private static final ThreadLocal<@Nullable GatedTask> CURRENT = new ThreadLocal<>();

	/** Returns the task that the calling thread is running, if any. */
	public static @Nullable GatedTask current() {
		return CURRENT.get();
	}

	/** Sets the task that the calling thread is running. */
	public static void setCurrent(@Nullable GatedTask task) {
		CURRENT.set(task);
	}

	/** A checkpoint in the middle of work. It may pause. */
	public abstract void pass();

	/** Begins a guarded wait, which the caller must end. Waits may be nested. */
	public abstract void beginWait(Wait wait);

	/** Ends the last guarded wait that began, with a checkpoint. It may pause. */
	public abstract void endWait();

	/**
	 * Ends a guarded wait whose call failed. A task's first failure does not pause it,
	 * and an interrupt ends a pause without an exception.
	 */
	public abstract void abortWait();

	/** Begins a call that other threads carry out, which the caller must end. */
	public abstract RemoteCall beginRemoteCall();

	/** Comes before a call to a service. It may pause if the last one was refused. */
	public abstract void beforeCall();

	/** Returns whether its queue runs more tasks than the pool that it replaces would. */
	public boolean isBeyondBaseline() {
		return false;
	}

	/** Reports whether the service throttled a call or failed to answer it. */
	public abstract void onAnswer(boolean refused);

	/**
	 * Pauses until the task may take one more connection from a pool.
	 * @return what to run, on any thread, once the connection is closed or could not be
	 * opened; running it again does nothing
	 */
	public abstract Runnable acquire(ConnectionPool pool);

	/**
	 * Keeps pauses from using up a timeout that has just begun to run. It holds until the
	 * task has closed its connections.
	 */
	public abstract void limitPauses(Duration timeout);

	/** Returns whether the task is in a guarded wait. */
	public boolean isInWait() {
		return false;
	}

	/** Returns whether the task is paused. Any thread may ask. */
	public boolean isPaused() {
		return false;
	}

	/** Returns whether the task waits for a call's answer. Any thread may ask. */
	public boolean awaitsReply() {
		return false;
	}

	/**
	 * Adds a listener that the task's thread runs, under no lock, each time that it is
	 * about to park at a checkpoint, or to make a call beyond the baseline.
	 * @return what removes the listener; any thread may run it
	 */
	public Runnable onPause(Runnable listener) {
		return () -> {
		};
	}

	/** Makes a call as a guarded wait. */
	public final <T extends @Nullable Object, X extends Throwable> T await(Wait wait, Call<T, X> call) throws X {
		beginWait(wait);
		T result;
		try {
			result = call.call();
		}
		catch (Throwable ex) {
			abortWait();
			throw ex;
		}
		endWait();
		return result;
	}

	/**
	 * A blocking call.
	 *
	 * @param <T> the type of its result
	 * @param <X> what it throws
	 */
	@FunctionalInterface
	public interface Call<T extends @Nullable Object, X extends Throwable> {

		T call() throws X;

	}

}
