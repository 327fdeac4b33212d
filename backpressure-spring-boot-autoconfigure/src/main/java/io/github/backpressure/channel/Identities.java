package io.github.backpressure.channel;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

import org.jspecify.annotations.Nullable;

/** The letter that stands for each identity, for as long as it is in the channel. */
final class Identities<T, R extends @Nullable Object> {

	private final ConcurrentMap<Object, Letter<T, R>> holders = new ConcurrentHashMap<>();

	/** Returns the letter of which one with this identity would be a duplicate. */
	@Nullable Letter<T, R> find(Object identity) {
		Letter<T, R> holder = this.holders.get(identity);
		return (holder != null && holder.isWanted()) ? holder : null;
	}

	/**
	 * Gives the identity to the letter, unless it is a duplicate, and returns its holder.
	 * A letter whose result will be discarded is no stand-in for a new one.
	 */
	Letter<T, R> claim(Object identity, Letter<T, R> letter) {
		return this.holders.merge(identity, letter, (holder, newcomer) -> holder.isWanted() ? holder : newcomer);
	}

	void release(Object identity, Letter<T, R> letter) {
		this.holders.remove(identity, letter);
	}

}
