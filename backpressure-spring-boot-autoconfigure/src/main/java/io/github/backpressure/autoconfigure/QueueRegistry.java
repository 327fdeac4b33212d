package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import io.github.backpressure.resource.ResourceSampler;

/**
 * The application's {@link Queues}. A queue that is added gets meters, shows in the
 * endpoint and the health component, and is shut down with the others.
 */
final class QueueRegistry implements Queues {

	private final Map<String, ManagedQueue> queues = new ConcurrentSkipListMap<>();

	/** The name of each queue, by its uniform spelling. */
	private final Map<String, String> names = new ConcurrentHashMap<>();

	private final List<Consumer<ManagedQueue>> listeners = new ArrayList<>();

	private final ResourceSampler sampler;

	private final Function<String, Optional<ManagedQueue>> missing;

	/**
	 * Creates an empty registry.
	 * @param missing given a name that is not registered, creates a declared executor or
	 * asks the parent context
	 */
	QueueRegistry(ResourceSampler sampler, Function<String, Optional<ManagedQueue>> missing) {
		this.sampler = sampler;
		this.missing = missing;
	}

	/**
	 * Adds a queue, at any time before the context closes.
	 * @throws IllegalStateException if another queue has its name, in any spelling
	 */
	synchronized void add(ManagedQueue queue) {
		String other = this.names.putIfAbsent(PropertyKey.uniform(queue.name()), queue.name());
		if (other != null) {
			throw BackpressureConfiguration.usedTwice(other);
		}
		this.queues.put(queue.name(), queue);
		this.listeners.forEach((listener) -> listener.accept(queue));
	}

	/** Shows a listener each queue once: those that exist, and those that are added. */
	synchronized void subscribe(Consumer<ManagedQueue> listener) {
		this.listeners.add(listener);
		this.queues.values().forEach(listener);
	}

	/** Returns the failure for a property that names no queue. */
	InvalidConfigurationException unknown(String name, PropertyBinder binder, String key) {
		return binder.invalid("names '%s', which is not among the queues %s".formatted(name, this.queues.keySet()),
				key);
	}

	@Override
	public List<ManagedQueue> all() {
		return List.copyOf(this.queues.values());
	}

	@Override
	public Optional<ManagedQueue> find(String name) {
		return registered(name).or(() -> this.missing.apply(name));
	}

	boolean hasAnySpellingOf(String name) {
		return this.names.containsKey(PropertyKey.uniform(name));
	}

	Optional<ManagedQueue> registered(String name) {
		return Optional.ofNullable(this.queues.get(name));
	}

	@Override
	public Map<String, Double> resources() {
		return this.sampler.readings().latest();
	}

}
