package io.github.backpressure;

/** Where a queue is in its life. */
public enum QueueState implements Labelled {

	/** It accepts and starts work. */
	RUNNING,

	/** It accepts work, and starts none until it is resumed. */
	PAUSED,

	/** It is shutting down, and finishes work that it has accepted. */
	DRAINING,

	/** It has shut down. */
	CLOSED

}
