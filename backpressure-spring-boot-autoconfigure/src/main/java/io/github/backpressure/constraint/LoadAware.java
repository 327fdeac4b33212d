package io.github.backpressure.constraint;

/** A task that states its own load, in place of what would be guessed or learned. */
public interface LoadAware {

	/** Returns the load. An executor asks once, on the submitting thread. */
	Load load();

}
