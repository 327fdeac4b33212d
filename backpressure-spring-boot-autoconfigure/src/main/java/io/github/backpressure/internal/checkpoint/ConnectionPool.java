package io.github.backpressure.internal.checkpoint;

/** A pool of connections that tasks share with the rest of the application. */
public interface ConnectionPool {

	/** Returns the most connections that the pool opens, or 0 if that is not known. */
	int maxSize();

}
