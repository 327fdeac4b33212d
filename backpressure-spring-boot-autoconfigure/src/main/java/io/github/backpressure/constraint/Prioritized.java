package io.github.backpressure.constraint;

/** A task that states its priority, for an executor with {@code order: priority}. */
public interface Prioritized {

	/** Returns the priority. Higher starts first, and other tasks have 0. */
	int priority();

}
