package io.github.backpressure;

/** Why a queue refused work, or discarded work that it had accepted. */
public enum RefusalReason implements Labelled {

	/** Queued plus running work was at capacity. */
	FULL,

	/** No room came within the block timeout. */
	TIMED_OUT,

	/** The caller was interrupted while it waited for room, or for its turn. */
	INTERRUPTED,

	/** The queue is shutting down or closed. */
	CLOSED,

	/** A dropping overflow policy discarded it. */
	DROPPED,

	/** It could no longer end by its deadline. */
	EXPIRED,

	/** Shutdown ended it before it had finished. */
	ABORTED,

	/** The heap is nearly full of live data, and more queued work would exhaust it. */
	HEAP_FULL,

	/** No thread could be started to run it. */
	NO_THREAD,

	/** In fair order, its key held several times the room that was still free. */
	OVER_SHARE

}
