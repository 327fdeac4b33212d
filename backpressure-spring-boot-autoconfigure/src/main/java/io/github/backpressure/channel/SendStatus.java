package io.github.backpressure.channel;

import io.github.backpressure.Labelled;

/** What a channel did with an item when it was sent. */
public enum SendStatus implements Labelled {

	/** It has a slot, and waits for its turn. */
	QUEUED,

	/** It was merged into a waiting item of its key. */
	COALESCED,

	/** The channel already holds an item with its identity. */
	DUPLICATE,

	/** A newer revision was already known. */
	STALE,

	/** It was refused for want of room, at once or after a wait. */
	FULL,

	/** A dropping overflow policy discarded it. */
	DROPPED,

	/** It was refused because the channel is shutting down or closed. */
	CLOSED;

	/** Returns whether the channel could not take the item: full, dropped or closed. */
	public boolean isRefused() {
		return this == FULL || this == DROPPED || this == CLOSED;
	}

}
