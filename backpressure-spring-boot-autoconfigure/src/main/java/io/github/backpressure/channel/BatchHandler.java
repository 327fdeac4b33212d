package io.github.backpressure.channel;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Does the work for several items at once.
 *
 * @param <T> the type of the items
 * @param <R> the type of the results
 */
@FunctionalInterface
public interface BatchHandler<T, R extends @Nullable Object> {

	/**
	 * Handles a batch, which is never empty. A delivery that is left unmarked succeeds
	 * with a null result if this returns, and fails if this throws.
	 */
	void handle(List<Delivery<T, R>> batch) throws Exception;

}
