package io.github.backpressure;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The executors and channels of an application. */
public interface Queues {

	/** Returns every queue, ordered by name. */
	List<ManagedQueue> all();

	/**
	 * Returns the queue with the given name. During start-up a declared executor is
	 * created if need be; a channel is found only once its bean has built it.
	 */
	Optional<ManagedQueue> find(String name);

	/**
	 * Returns the load of each monitored resource, {@code NaN} where it is unavailable.
	 */
	Map<String, Double> resources();

}
