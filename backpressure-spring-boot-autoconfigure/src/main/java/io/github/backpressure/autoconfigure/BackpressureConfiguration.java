package io.github.backpressure.autoconfigure;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.QueueType;
import org.jspecify.annotations.Nullable;

import org.springframework.core.env.Environment;

/**
 * Everything under {@code backpressure}, bound, resolved and checked as far as it can be
 * without beans. It depends only on the environment, so conditions can read it too.
 */
final class BackpressureConfiguration {

	private static final String EXECUTORS = BackpressureProperties.PREFIX + ".executors";

	private static final String CHANNELS = BackpressureProperties.PREFIX + ".channels";

	private final Map<String, QueueDefinition> executors = new TreeMap<>();

	private final Map<String, QueueDefinition> channels = new TreeMap<>();

	private final PropertyBinder binder;

	private final BackpressureProperties properties;

	private final @Nullable String defaultExecutor;

	BackpressureConfiguration(Environment environment) {
		this.binder = new PropertyBinder(environment);
		UnknownKeys.reject(this.binder.unknown());
		this.properties = this.binder.bind(BackpressureProperties.PREFIX, BackpressureProperties.class);
		for (String name : this.binder.names(EXECUTORS)) {
			ExecutorProperties own = this.binder.bind(keyOf(EXECUTORS, name), ExecutorProperties.class);
			this.executors.put(name, define(name, new QueueResolver(own, this.properties.defaults())::resolve));
		}
		for (String name : this.binder.names(CHANNELS)) {
			requireNoExecutor(name);
			this.channels.put(name,
					define(name, this.binder.bind(keyOf(CHANNELS, name), ChannelProperties.class)::resolve));
		}
		this.defaultExecutor = findDefaultExecutor();
	}

	private QueueDefinition define(String name, Function<String, QueueDefinition> resolver) {
		try {
			return resolver.apply(name);
		}
		catch (InvalidSettingException ex) {
			throw invalid(name, ex.getSetting(), ex.getProblem());
		}
	}

	/** Finds a name in any of its spellings. */
	private static Optional<String> find(String name, Set<String> names) {
		return names.stream()
			.filter((candidate) -> PropertyKey.uniform(candidate).equals(PropertyKey.uniform(name)))
			.findFirst();
	}

	/** Stops start-up if an executor has a channel's name. */
	void requireNoExecutor(String channel) {
		find(channel, this.executors.keySet()).ifPresent((executor) -> {
			throw QueueRegistry.usedTwice(executor);
		});
	}

	private @Nullable String findDefaultExecutor() {
		String name = this.properties.defaultExecutor();
		if (name == null || name.isEmpty()) {
			return null;
		}
		return find(name, this.executors.keySet()).orElseThrow(() -> this.binder.invalid(
				"is '%s', which is not among the declared executors %s".formatted(name, this.executors.keySet()),
				BackpressureProperties.PREFIX + ".default-executor"));
	}

	BackpressureProperties properties() {
		return this.properties;
	}

	PropertyBinder binder() {
		return this.binder;
	}

	Map<String, QueueDefinition> executors() {
		return this.executors;
	}

	@Nullable String defaultExecutor() {
		return this.defaultExecutor;
	}

	boolean hasResourceConstrainingQueue() {
		return Stream.concat(this.executors.values().stream(), this.channels.values().stream())
			.anyMatch((queue) -> queue.settings().type() == QueueType.RESOURCE_CONSTRAINING);
	}

	Set<String> channelNames() {
		return this.channels.keySet();
	}

	@Nullable QueueDefinition channel(String name) {
		return find(name, channelNames()).map(this.channels::get).orElse(null);
	}

	/** Returns the failure for a queue's setting, which may be an inherited one. */
	InvalidConfigurationException invalid(String queue, String setting, String problem) {
		String suffix = "." + setting.replaceFirst("^thresholds\\.(.*)", "thresholds[$1]");
		if (this.binder.names(EXECUTORS).contains(queue)) {
			return this.binder.invalid("of executor '" + queue + "' " + problem, keyOf(EXECUTORS, queue) + suffix,
					BackpressureProperties.PREFIX + ".defaults" + suffix);
		}
		String written = find(queue, this.binder.names(CHANNELS)).orElse(queue);
		return this.binder.invalid("of channel '" + queue + "' " + problem, keyOf(CHANNELS, written) + suffix);
	}

	private static String keyOf(String section, String name) {
		return section + "[" + name + "]";
	}

}
