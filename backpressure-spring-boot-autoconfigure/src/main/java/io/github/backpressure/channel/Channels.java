package io.github.backpressure.channel;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

import io.github.backpressure.ManagedQueue;

/** Makes channels, each under a name of its own. In a Spring application it is a bean. */
public final class Channels {

	private final Set<String> names = ConcurrentHashMap.newKeySet();

	private final Consumer<ChannelBuilder<?, ?>> configurer;

	private final Consumer<ManagedQueue> registrar;

	/** Creates a source of channels for plain Java. Their owner closes them. */
	public Channels() {
		this((builder) -> {
		}, (queue) -> {
		});
	}

	/**
	 * Creates a source of channels for a framework.
	 * @param configurer prepares each builder, before the application sees it
	 * @param registrar is given each channel that is built, and may refuse it by throwing
	 */
	public Channels(Consumer<ChannelBuilder<?, ?>> configurer, Consumer<ManagedQueue> registrar) {
		this.configurer = Objects.requireNonNull(configurer, "configurer");
		this.registrar = Objects.requireNonNull(registrar, "registrar");
	}

	/** Starts a channel whose result type follows from its callback and handler. */
	public <T> ChannelBuilder<T, Object> named(String name, Class<T> itemType) {
		return named(name, itemType, Object.class);
	}

	/**
	 * Starts a channel with a stated type of result, as a callback that is a lambda
	 * needs.
	 */
	public <T, R> ChannelBuilder<T, R> named(String name, Class<T> itemType, Class<R> resultType) {
		ChannelBuilder<T, R> builder = new ChannelBuilder<>(name, this::register);
		this.configurer.accept(builder);
		return builder;
	}

	private void register(ManagedQueue queue) {
		this.registrar.accept(queue);
		if (!this.names.add(queue.name())) {
			throw new IllegalStateException(
					"Channel '" + queue.name() + "' is built twice; give each channel a name of its own");
		}
	}

}
