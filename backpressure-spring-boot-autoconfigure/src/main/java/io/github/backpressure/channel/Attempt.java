package io.github.backpressure.channel;

/** One run of an item, as its handler sees it. */
public interface Attempt {

	/** Returns which attempt this is, counting from 1. */
	int number();

	/**
	 * Returns whether the result is no longer wanted, because the item is stale or the
	 * channel has aborted. Once true it stays true, and whatever the handler returns or
	 * throws is discarded.
	 */
	boolean isCancelled();

}
