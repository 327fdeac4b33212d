package io.github.backpressure;

/** What a full queue does with a submission. */
public enum Overflow implements Labelled {

	/** Refuse it to the caller. */
	REJECT,

	/** Make the caller wait for room, up to the block timeout. */
	BLOCK,

	/** Run it on the caller's thread. */
	CALLER_RUNS,

	/** Discard it, and fail its future. */
	DROP_NEWEST,

	/** Discard the oldest queued work instead, or the submission if none is queued. */
	DROP_OLDEST,

	/**
	 * Make the caller wait for room, and stretch the capacity if none comes, since the
	 * caller may hold what the tasks need. An event loop's thread is refused, and so is a
	 * send to a channel. The default where no capacity is set.
	 */
	THROTTLE

}
