package io.github.backpressure.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

/**
 * The library's policy for an {@link OutOfMemoryError} in its own code.
 * <ul>
 * <li>Until a submission is accepted, it is undone and the error goes to the submitter.
 * <li>A step without which accepted work would never end is {@link #retry retried}, for
 * five seconds at most, and never past the timeout of its queue's shutdown.
 * <li>Any other step, such as a log line, is {@link #tolerate given up}, and its thread
 * goes on.
 * </ul>
 * Pass a step that captures nothing or is kept in a field: creating one needs memory.
 */
public final class OutOfMemory {

	private static final long MAX_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

	private static final long RETRY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	private static final Step<Consumer<Object>, Object, @Nullable Void> ACCEPT = (step, target, none) -> step
		.accept(target);

	private volatile long shutdownTimeoutNanos = Long.MAX_VALUE;

	private volatile long shutdownBeganAt = System.nanoTime();

	/** Runs a step that can be done without, and returns whether it had the memory. */
	public static boolean tolerate(Runnable step) {
		try {
			step.run();
			return true;
		}
		catch (OutOfMemoryError ex) {
			return false;
		}
	}

	/** As {@link #retry(Step, Object, Object, Object)}, for a step with one argument. */
	@SuppressWarnings("unchecked") // The step gets only its own target.
	public <T> void retry(Consumer<T> step, T target) {
		retry(ACCEPT, (Consumer<Object>) step, target, null);
	}

	/**
	 * Runs a step, which must be safe to repeat, until it has the memory that it needs.
	 * @throws OutOfMemoryError if the time for retries is up
	 */
	public <A, B, C> void retry(Step<A, B, C> step, A first, @Nullable B second, @Nullable C third) {
		long firstFailedAt = 0;
		for (boolean failedBefore = false;; failedBefore = true) {
			try {
				step.run(first, second, third);
				return;
			}
			catch (OutOfMemoryError ex) {
				long now = System.nanoTime();
				firstFailedAt = failedBefore ? firstFailedAt : now;
				long timeoutNanos = this.shutdownTimeoutNanos;
				if (now - firstFailedAt >= MAX_RETRY_NANOS || now - this.shutdownBeganAt >= timeoutNanos) {
					throw ex;
				}
				LockSupport.parkNanos(RETRY_PAUSE_NANOS);
			}
		}
	}

	/** Ends all retries once a shutdown that begins now has run out of time. */
	public void stopRetryingAfter(Duration shutdownTimeout) {
		this.shutdownBeganAt = System.nanoTime();
		this.shutdownTimeoutNanos = TimeUnit.NANOSECONDS.convert(shutdownTimeout);
	}

	/**
	 * A step that is given its arguments, so that it need not capture them.
	 *
	 * @param <A> the type of the first argument
	 * @param <B> the type of the second
	 * @param <C> the type of the third
	 */
	@FunctionalInterface
	public interface Step<A, B, C> {

		void run(A first, @Nullable B second, @Nullable C third);

	}

}
