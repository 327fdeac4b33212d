package io.github.backpressure.channel;

import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

/**
 * The answer to a send.
 *
 * @param <T> the type of the item
 * @param <R> the type of the result
 */
public interface Receipt<T, R extends @Nullable Object> {

	/** Returns the number of the send, unique within its channel. */
	long id();

	/** Returns what the channel did with the item when it was sent. */
	SendStatus status();

	/**
	 * Returns a future that always completes normally, after the channel's completion
	 * callback has returned. Cancelling it, or timing it out, does not touch the item.
	 */
	CompletableFuture<Completion<T, R>> completion();

	/**
	 * Calls the item off and frees its slot, if it is waiting for a run or a retry.
	 * @return false if it is running or has ended, or if others were merged into it,
	 * whose effects are not this sender's to cancel
	 */
	boolean cancel();

	/**
	 * Returns this receipt, unless the item {@link SendStatus#isRefused() was refused}.
	 * @throws java.util.concurrent.RejectedExecutionException the
	 * {@link io.github.backpressure.Refusal} that an executor would have thrown
	 */
	Receipt<T, R> orThrow();

}
