package io.github.backpressure.channel;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import org.jspecify.annotations.Nullable;

/** The message that stands for each identity, for as long as it is in the channel. */
final class Identities<T, R extends @Nullable Object> {

	private final ConcurrentMap<Object, Payload<T, R>> holders = new ConcurrentHashMap<>();

	/** Returns the message of which one with this identity would be a duplicate. */
	@Nullable Payload<T, R> find(Object identity) {
		Payload<T, R> holder = this.holders.get(identity);
		return (holder != null && holder.isWanted()) ? holder : null;
	}

	/**
	 * Gives the identity to the message, unless it is a duplicate, and returns its
	 * holder. A message whose result will be discarded is no stand-in for a new one.
	 */
	Payload<T, R> claim(Object identity, Payload<T, R> message) {
		return this.holders.merge(identity, message, (holder, newcomer) -> holder.isWanted() ? holder : newcomer);
	}

	void release(Object identity, Payload<T, R> message) {
		this.holders.remove(identity, message);
	}

}
