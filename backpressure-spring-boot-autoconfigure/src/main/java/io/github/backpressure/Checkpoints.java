package io.github.backpressure;

import java.util.concurrent.CancellationException;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

/**
 * Points at which a resource-constraining queue may pause a running task until the heap
 * has room for it. Every {@code DataSource} bean and Spring's HTTP clients have them
 * already; these are for other clients, and for long loops.
 * <p>
 * On any other thread, a checkpoint does nothing. An interrupt ends a pause with a
 * {@link CancellationException}, and the thread stays interrupted.
 */
public final class Checkpoints {

	private Checkpoints() {
	}

	/** Goes on once the heap has room for the calling task to grow further. */
	public static void pass() {
		GatedTask task = GatedTask.current();
		if (task != null) {
			task.pass();
		}
	}

	/**
	 * Makes a blocking call, and goes on once there is a core and heap for what follows.
	 * During the call the task counts as using no core, and no heap is reserved for what
	 * it allocates afterwards. So leave parsing and other work outside the call.
	 * @return the result of the call
	 * @throws X if the call does
	 */
	public static <T extends @Nullable Object, X extends Exception> T await(Call<T, X> call) throws X {
		GatedTask task = GatedTask.current();
		return (task != null) ? task.await(Wait.CALL, call::call) : call.call();
	}

	/**
	 * As {@link #await(Call)}, for a call without a result.
	 * @throws X if the call does
	 */
	@SuppressWarnings("overloads")
	public static <X extends Exception> void await(VoidCall<X> call) throws X {
		Checkpoints.<Boolean, X>await(() -> {
			call.call();
			return true;
		});
	}

	/**
	 * A blocking call.
	 *
	 * @param <T> the type of its result
	 * @param <X> the checked exception that it throws, if any
	 */
	@FunctionalInterface
	public interface Call<T extends @Nullable Object, X extends Exception> {

		T call() throws X;

	}

	/**
	 * A blocking call without a result.
	 *
	 * @param <X> the checked exception that it throws, if any
	 */
	@FunctionalInterface
	public interface VoidCall<X extends Exception> {

		void call() throws X;

	}

}
