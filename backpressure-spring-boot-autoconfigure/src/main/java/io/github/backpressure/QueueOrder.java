package io.github.backpressure;

/** The order in which queued work starts. */
public enum QueueOrder implements Labelled {

	/** In order of submission. */
	FIFO,

	/** Highest priority first, and in order of submission among equals. */
	PRIORITY,

	/**
	 * Keys take turns, and each key's work starts in order of submission. A key that
	 * holds several times the room still free is refused.
	 */
	FAIR

}
