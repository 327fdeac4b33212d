package io.github.backpressure;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The executors and channels of an application. */
public interface Queues {

	/** Returns every queue, ordered by name. */
	List<ManagedQueue> all();

	/** Returns the queue with the given name. */
	Optional<ManagedQueue> find(String name);

	/**
	 * Returns the load of each monitored resource, {@code NaN} where it is unavailable.
	 */
	Map<String, Double> resources();

}
