package io.github.backpressure.autoconfigure;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.QueueType;
import io.github.backpressure.internal.adapter.pressure.Watermarks;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import io.github.backpressure.internal.support.Loads;
import io.github.backpressure.resource.ResourceSampler;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.HierarchicalBeanFactory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Everything under {@code backpressure}, bound, resolved and checked as far as it can be
 * without beans. It depends only on the environment, so conditions can read it too.
 */
final class BackpressureConfiguration {

	private static final String HIGH_WATERMARK = "pressure.high-watermark";

	private static final String LOW_WATERMARK = "pressure.low-watermark";

	private static final Log logger = LogFactory.getLog(BackpressureConfiguration.class);

	private final Map<String, QueueDefinition> executors = new TreeMap<>();

	private final Map<String, QueueDefinition> channels = new TreeMap<>();

	private final PropertyBinder binder;

	private final BackpressureProperties properties;

	private final @Nullable String defaultExecutor;

	/** Boot's test slices switch auto-configuration off, and leave most beans out. */
	private final boolean slice;

	BackpressureConfiguration(Environment environment) {
		this.slice = !environment.getProperty(EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
		this.binder = new PropertyBinder(environment);
		this.properties = this.binder.bind();
		this.properties.executors()
			.forEach((name, own) -> this.executors.put(name,
					define(name, () -> new QueueResolver(own, this.properties.defaults()).resolve(name))));
		this.properties.channels().forEach((name, own) -> {
			requireNoExecutor(name);
			this.channels.put(name, define(name, () -> QueueResolver.resolve(name, own)));
		});
		this.defaultExecutor = findDefaultExecutor();
		this.binder.requireNotNegative(this.properties.monitors().fileMaxAge(), "monitors.file-max-age");
		this.binder.requireNotNegative(this.properties.monitors().fileGracePeriod(), "monitors.file-grace-period");
		this.binder.requireNotNegative(this.properties.web().retryAfter(), "web.retry-after");
		this.binder.requireNotNegative(this.properties.readiness().after(), "readiness.after");
	}

	/** Returns the parent context's, whose properties a child's environment includes. */
	static Optional<BackpressureConfiguration> ofParent(HierarchicalBeanFactory beanFactory) {
		return Optional.ofNullable(beanFactory.getParentBeanFactory())
			.map((parent) -> parent.getBeanProvider(BackpressureConfiguration.class).getIfAvailable());
	}

	private QueueDefinition define(String name, Supplier<QueueDefinition> resolver) {
		try {
			return resolver.get();
		}
		catch (InvalidSettingException ex) {
			throw invalid(name, ex.getSetting(), ex.getProblem());
		}
	}

	/** Stops start-up if an executor has a channel's name. */
	void requireNoExecutor(String channel) {
		PropertyKey.find(channel, this.executors.keySet()).ifPresent((executor) -> {
			throw usedTwice(executor);
		});
	}

	static InvalidConfigurationException usedTwice(String name) {
		return new InvalidConfigurationException("A name is used twice: there already is a queue named '" + name + "'.",
				"Give each executor and channel a name of its own.");
	}

	private @Nullable String findDefaultExecutor() {
		String name = this.properties.defaultExecutor();
		if (name == null || name.isEmpty()) {
			return null;
		}
		return PropertyKey.find(name, this.executors.keySet())
			.orElseThrow(() -> this.binder.invalid(
					"is '%s', which is not among the declared executors %s".formatted(name, this.executors.keySet()),
					"default-executor"));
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

	/** Whether data sources and HTTP clients get checkpoints. */
	boolean hasCheckpoints() {
		return this.properties.checkpoints().enabled()
				&& Stream.concat(this.executors.values().stream(), this.channels.values().stream())
					.anyMatch((queue) -> queue.settings().type() == QueueType.RESOURCE_CONSTRAINING);
	}

	@Nullable Path learningFile() {
		String name = this.properties.learning().file();
		try {
			Path path = StringUtils.hasLength(name) ? Path.of(name) : null;
			Assert.isTrue(path == null || !Files.isDirectory(path), () -> "'" + name + "' is a directory");
			return path;
		}
		catch (IllegalArgumentException ex) {
			throw this.binder.invalid("cannot be used: " + ex.getMessage(), "learning.file");
		}
	}

	Watermarks watermarks() {
		BackpressureProperties.Pressure pressure = this.properties.pressure();
		double high = watermark(pressure.highWatermark(), HIGH_WATERMARK);
		double low = watermark(pressure.lowWatermark(), LOW_WATERMARK);
		if (low >= high) {
			throw this.binder.invalid("must leave the low watermark (%s) below the high one (%s)"
				.formatted(pressure.lowWatermark(), pressure.highWatermark()), LOW_WATERMARK, HIGH_WATERMARK);
		}
		return new Watermarks(high, low);
	}

	private double watermark(String text, String key) {
		try {
			double part = Loads.parse(text);
			Assert.isTrue(part <= 1, "A watermark is a part of the capacity");
			return part;
		}
		catch (IllegalArgumentException ex) {
			throw this.binder.invalid("must be from 0 to 1, as in 0.8 or 80%, but is '" + text + "'", key);
		}
	}

	Set<String> channelNames() {
		return this.channels.keySet();
	}

	@Nullable QueueDefinition channel(String name) {
		return PropertyKey.find(name, channelNames()).map(this.channels::get).orElse(null);
	}

	/** Returns a queue's definition; a channel without properties has the defaults. */
	QueueDefinition definition(String queue) {
		QueueDefinition definition = this.executors.getOrDefault(queue, channel(queue));
		return (definition != null) ? definition
				: QueueResolver.resolve(queue, new Binder(List.of()).bindOrCreate("channel", ChannelProperties.class));
	}

	/**
	 * Throws for a property that needs a bean which is missing, except in a test slice.
	 * @param excuse another reason to only warn, if there is one
	 */
	void reportMissing(InvalidConfigurationException failure, @Nullable String excuse) {
		if (excuse == null && !this.slice) {
			throw failure;
		}
		logger.warn(failure.getMessage() + " Starting anyway, as "
				+ ((excuse != null) ? excuse : "a test slice leaves beans out") + ".");
	}

	/**
	 * Returns the resource that a threshold names as its monitor spells it, and throws if
	 * none reports it. An environment variable cannot spell {@code load-average}.
	 */
	String resource(String queue, String resource, ResourceSampler sampler) {
		Set<String> reported = sampler.resources();
		Optional<String> found = reported.contains(resource) ? Optional.of(resource)
				: PropertyKey.find(resource, reported);
		if (found.isEmpty()) {
			reportMissing(invalid(queue, "thresholds." + resource,
					"names a resource that no monitor reports; use one of %s, or add a ResourceMonitor bean or an entry under 'backpressure.monitors'"
						.formatted(String.join(", ", reported))),
					sampler.hasSilentMonitors() ? "a monitor that has not answered yet may report it" : null);
		}
		return found.orElse(resource);
	}

	/** Returns the failure for a queue's setting, which may be an inherited one. */
	InvalidConfigurationException invalid(String queue, String setting, String problem) {
		if (this.properties.executors().containsKey(queue)) {
			return this.binder.invalid("of executor '" + queue + "' " + problem, "executors." + queue + "." + setting,
					"defaults." + setting);
		}
		return this.binder.invalid("of channel '" + queue + "' " + problem, "channels." + queue + "." + setting);
	}

}
