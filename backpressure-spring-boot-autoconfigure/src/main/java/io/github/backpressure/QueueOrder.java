package io.github.backpressure;

/** The order in which queued work starts. */
public enum QueueOrder implements Labelled {

	/** In order of submission. */
	FIFO,

	/** Highest priority first, and in order of submission among equals. */
	PRIORITY

}
