package io.github.backpressure.internal.checkpoint;

import java.time.Duration;

/** A pool of connections that tasks share with the rest of the application. */
public interface ConnectionPool {

	/** Returns the most connections that the pool opens, or 0 if that is not known. */
	int maxSize();

	/**
	 * Returns how long the pool lets a caller wait for a connection. Hikari's default
	 * stands in where the pool has no such limit, or does not tell it.
	 */
	default Duration timeout() {
		return Duration.ofSeconds(30);
	}

}
