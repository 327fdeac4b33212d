package io.github.backpressure.internal.engine;

import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * Items of a backlog in the queue's order, where they can be searched. Not thread-safe.
 * Whatever needs memory is done before an item is added or removed.
 */
interface Deques {

	void add(Object item);

	/** Returns the first item whose key is not held. It may be dead. */
	@Nullable Object peek();

	/** Removes the item that {@link #peek()} has just returned. */
	void removeFirst();

	/** Returns whether there is no item, be it held or not. */
	boolean isEmpty();

	/** Has a key judged again, and returns whether it waits in a deque of its own. */
	boolean recheck(@Nullable String key);

	/** Takes the oldest discardable entry of lowest priority, if it passes the test. */
	@Nullable Entry<?> pollDiscardable(Predicate<Entry<?>> test);

	/**
	 * Returns a copy with neither the dead nor the items that pass the test. This one
	 * stays whole, so a full heap loses nothing.
	 */
	Deques without(Predicate<Object> test);

	/** Returns the earliest submission time that is known without a search. */
	long oldestSubmission();

}
