package io.github.backpressure.channel;

/**
 * Decides what follows a failed attempt.
 *
 * @param <T> the type of the items
 */
@FunctionalInterface
public interface RetryPolicy<T> {

	/**
	 * Decides. If this throws, the item fails.
	 * @param item the item
	 * @param error what the handler threw
	 * @param attempt the number of the attempt that failed, counting from 1
	 */
	Retry decide(T item, Throwable error, int attempt);

}
