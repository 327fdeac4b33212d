package io.github.backpressure;

import java.util.Optional;

/** Implemented by every exception with which a queue refuses or discards work. */
public interface Refusal {

	/** Returns the name of the queue. */
	String getQueueName();

	/** Returns why the work was refused or discarded. */
	RefusalReason getReason();

	/** Finds the refusal in an exception or among its causes. */
	static Optional<Refusal> find(Throwable failure) {
		Throwable cause = failure;
		// Bounded, because a chain of causes may be a cycle.
		for (int depth = 0; cause != null && depth < 32; depth++) {
			if (cause instanceof Refusal refusal) {
				return Optional.of(refusal);
			}
			cause = cause.getCause();
		}
		return Optional.empty();
	}

}
