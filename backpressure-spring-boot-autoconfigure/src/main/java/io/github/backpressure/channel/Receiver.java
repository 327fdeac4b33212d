package io.github.backpressure.channel;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/**
 * A channel that starts no threads: its owner pulls the items. Its concurrency is how
 * many threads can be handling what they pulled at once.
 *
 * @param <T> the type of the items
 * @param <R> the type of the results
 */
public interface Receiver<T, R extends @Nullable Object> extends Channel<T, R> {

	/**
	 * Waits for an item and handles it on this thread. What the handler throws goes to
	 * the retry policy and the item's completion, not to the caller.
	 * @return false if none came in time, or the channel {@link #isFinished()}
	 */
	boolean receive(Duration timeout, Handler<T, R> handler) throws InterruptedException;

	/**
	 * Waits for an item, and handles it on this thread together with those that are ready
	 * behind it. A batch never holds two items of one key.
	 * @return the size of the batch, from zero to {@code max}
	 */
	int receiveBatch(int max, Duration timeout, BatchHandler<T, R> handler) throws InterruptedException;

	/** Returns whether the channel has shut down, and has nothing left to receive. */
	boolean isFinished();

}
