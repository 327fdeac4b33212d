package io.github.backpressure.internal.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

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
 * Pass a step that is kept in a field, since creating one needs memory.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
public final class OutOfMemory {

	private static final long MAX_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

	private static final long RETRY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	private static final BiConsumer<Runnable, Void> RUN = (step, none) -> step.run();

	private volatile long shutdownTimeoutNanos = Long.MAX_VALUE;

	private volatile long shutdownBeganAt = System.nanoTime();

	/** As {@link #tolerate(BiConsumer, Object, Object)}, for a step without arguments. */
	public static boolean tolerate(Runnable step) {
		return tolerate(RUN, step, null);
	}

	/** Runs a step that can be done without, and returns whether it had the memory. */
	public static <A, B> boolean tolerate(BiConsumer<A, B> step, A first, @Nullable B second) {
		try {
			step.accept(first, second);
			return true;
		}
		catch (OutOfMemoryError ex) {
			return false;
		}
	}

	/** As {@link #retry(BiConsumer, Object, Object)}, for a step without arguments. */
	public void retry(Runnable step) {
		retry(RUN, step, null);
	}

	/**
	 * Runs a step, which must be safe to repeat, until it has the memory that it needs.
	 * @throws OutOfMemoryError if the time for retries is up
	 */
	public <A, B> void retry(BiConsumer<A, B> step, A first, @Nullable B second) {
		long firstFailedAt = 0;
		for (boolean failedBefore = false;; failedBefore = true) {
			try {
				step.accept(first, second);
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

}
