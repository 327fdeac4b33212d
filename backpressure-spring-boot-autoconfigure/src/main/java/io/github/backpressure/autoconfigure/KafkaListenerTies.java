package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.internal.adapter.kafka.KafkaTies;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Ties the configured listeners in the phase between their registration, which ends with
 * the last singleton, and their start.
 */
final class KafkaListenerTies implements SmartLifecycle {

	private final BackpressureConfiguration configuration;

	private final QueueRegistry queues;

	private final KafkaTies ties;

	private final ObjectProvider<KafkaListenerEndpointRegistry> registries;

	private volatile boolean tied;

	KafkaListenerTies(BackpressureConfiguration configuration, QueueRegistry queues, KafkaTies ties,
			ObjectProvider<KafkaListenerEndpointRegistry> registries) {
		this.configuration = configuration;
		this.queues = queues;
		this.ties = ties;
		this.registries = registries;
	}

	@Override
	public void start() {
		this.configuration.properties().kafka().listeners().forEach(this::tie);
		this.tied = true;
	}

	private void tie(String id, String queueName) {
		String key = "kafka.listeners[" + id + "]";
		MessageListenerContainer container = find(id, key);
		ManagedQueue queue = this.queues.find(queueName)
			.orElseThrow(() -> this.queues.unknown(queueName, this.configuration.binder(), key));
		try {
			this.ties.tie(container, queue);
		}
		catch (IllegalArgumentException ex) {
			throw this.configuration.binder()
				.invalid("cannot tie the listener '%s': %s".formatted(container.getListenerId(), ex.getMessage()), key);
		}
	}

	/** An environment variable can spell neither an id's case nor its punctuation. */
	private MessageListenerContainer find(String id, String key) {
		Map<String, MessageListenerContainer> containers = new TreeMap<>();
		this.registries.forEach((registry) -> registry.getListenerContainers()
			.forEach((container) -> containers.put(String.valueOf(container.getListenerId()), container)));
		List<String> matches = containers.containsKey(id) ? List.of(id)
				: containers.keySet()
					.stream()
					.filter((other) -> PropertyKey.uniform(other).equals(PropertyKey.uniform(id)))
					.toList();
		if (matches.size() != 1) {
			throw this.configuration.binder()
				.invalid(
						"must have the id of one @KafkaListener as its name; the ids are %s. Under lazy initialisation, a listener's bean needs @Lazy(false)"
							.formatted(containers.keySet()),
						key);
		}
		return Objects.requireNonNull(containers.get(matches.get(0)));
	}

	/** A tie lasts, so that a restart of the context does not make it again. */
	@Override
	public void stop() {
	}

	@Override
	public boolean isRunning() {
		return this.tied;
	}

	@Override
	public int getPhase() {
		return 0;
	}

}
