package io.github.backpressure.channel;

import org.jspecify.annotations.Nullable;

/**
 * Does the work for one item.
 *
 * @param <T> the type of the items
 * @param <R> the type of the results
 */
@FunctionalInterface
public interface Handler<T, R extends @Nullable Object> {

	/** Returns the result, which may be null, or throws to fail the attempt. */
	R handle(T item, Attempt attempt) throws Exception;

}
