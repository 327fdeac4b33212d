package io.github.backpressure;

import java.util.concurrent.RejectedExecutionException;

/** Makes the exception for a refusal, so that a framework can supply its own type. */
@FunctionalInterface
public interface RefusalFactory {

	/** Returns an exception that also implements {@link Refusal}. */
	RejectedExecutionException create(String queueName, RefusalReason reason, String message);

}
