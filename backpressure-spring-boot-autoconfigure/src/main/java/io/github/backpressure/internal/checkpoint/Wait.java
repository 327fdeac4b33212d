package io.github.backpressure.internal.checkpoint;

/** What a task is waiting for in a guarded wait. */
public enum Wait {

	/** A result of any size that is allocated during the wait, like a query's rows. */
	RESULT,

	/** The same from a call of the application's own, of which nothing else is known. */
	CALL,

	/** An answer of a fixed small size, such as response headers or a connection. */
	REPLY,

	/** The next piece of a stream that the task is already reading. */
	STREAM,

	/** A {@link RemoteCall}, whose bytes are counted as they arrive. */
	REMOTE;

	/** Returns whether data may be allocated during the wait. */
	public boolean allocates() {
		return this == RESULT || this == CALL;
	}

}
