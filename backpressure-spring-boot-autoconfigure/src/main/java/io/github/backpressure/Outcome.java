package io.github.backpressure;

/** How a submission ended. Every submission ends in exactly one outcome. */
public enum Outcome implements Labelled {

	/** It ran and returned. */
	COMPLETED,

	/** It ran and threw. */
	FAILED,

	/** It was refused to the caller. */
	REJECTED,

	/** A dropping overflow policy discarded it. */
	DROPPED,

	/** It could no longer end by its deadline, and was not started. */
	EXPIRED,

	/** Its owner or a {@code cancel} shutdown called it off. */
	CANCELLED,

	/** It was merged into another item of its channel. */
	COALESCED,

	/** Its channel already held an item with the same identity. */
	DUPLICATE,

	/** A newer state overtook it. */
	STALE,

	/** The queue gave it up, at shutdown or for want of a thread. */
	ABORTED,

	/** It ran past the queue's timeout, and was interrupted. */
	TIMED_OUT

}
