package io.github.backpressure.bench.clients;

/** A blocking call through one client. */
interface Call {

	/** How long every server takes to answer. */
	int MILLIS = 200;

	/**
	 * The size of the one value that Redis and MongoDB hold, and of an ordinary answer.
	 */
	int USUAL_BYTES = 16 * 1024;

	/** Returns an answer of the given size. */
	byte[] fetch(int bytes) throws Exception;

}
