package io.github.backpressure.channel;

import org.jspecify.annotations.Nullable;

/**
 * One item of a batch. Its mark takes effect when the batch's handler ends.
 *
 * @param <T> the type of the item
 * @param <R> the type of the result
 */
public interface Delivery<T, R extends @Nullable Object> extends Attempt {

	/** Returns the item. */
	T item();

	/** Marks the item as processed. */
	void succeed(R result);

	/** Marks the attempt as failed. */
	void fail(Throwable error);

}
