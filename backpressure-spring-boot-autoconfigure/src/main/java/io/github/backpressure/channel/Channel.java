package io.github.backpressure.channel;

import io.github.backpressure.ManagedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of items with one consumer. Every send that returns a receipt ends in
 * exactly one {@link Completion}.
 *
 * @param <T> the type of the items
 * @param <R> the type of the results
 */
public interface Channel<T, R extends @Nullable Object> extends AutoCloseable {

	/**
	 * Sends an item, following the overflow policy if the channel is full. A refusal is
	 * not thrown: see {@link Receipt#status()} and {@link Receipt#orThrow()}.
	 * @throws RuntimeException whatever a key, identity, revision or merge function
	 * throws; the item has then not been sent
	 */
	Receipt<T, R> send(T item);

	/** As {@link #send}, but never waits for room. */
	Receipt<T, R> trySend(T item);

	/**
	 * Says that the given revision exists. In latest-state mode all older work is then
	 * stale, whatever its key; in any other mode this does nothing.
	 */
	void publish(long revision);

	/** Returns the operator's view of this channel. */
	ManagedQueue queue();

	/**
	 * Shuts down by the configured mode, and waits, up to the configured timeout, until
	 * the last completion has been delivered.
	 */
	@Override
	void close();

}
