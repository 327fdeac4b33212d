package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Configuration properties for executors and channels. The components of these records
 * are also the list of valid keys.
 *
 * @param enabled Whether to enable the auto-configuration.
 * @param enableAsync Whether declaring an executor switches on support for the Async
 * annotation.
 * @param defaultExecutor Name of the executor for Async methods that name none.
 * @param defaults Settings that every executor inherits.
 * @param executors Executors by bean name.
 * @param channels Transport settings of the channels that beans build, by name.
 * @param monitors Further sources of load.
 * @param learning Where learned costs are kept.
 * @param checkpoints Where running tasks may be paused.
 * @param pressure When a queue counts as near capacity.
 * @param web How a refusal inside a web request is answered.
 * @param readiness Whether sustained pressure turns traffic away.
 * @param kafka Kafka listeners that feed queues.
 */
@ConfigurationProperties(BackpressureProperties.PREFIX)
public record BackpressureProperties(@DefaultValue("true") boolean enabled, @DefaultValue("true") boolean enableAsync,
		@Nullable String defaultExecutor, @NestedConfigurationProperty @DefaultValue ExecutorProperties defaults,
		@DefaultValue Map<String, ExecutorProperties> executors, @DefaultValue Map<String, ChannelProperties> channels,
		@DefaultValue Monitors monitors, @DefaultValue Learning learning, @DefaultValue Checkpoints checkpoints,
		@DefaultValue Pressure pressure, @DefaultValue Web web, @DefaultValue Readiness readiness,
		@DefaultValue Kafka kafka) {

	static final String PREFIX = "backpressure";

	public BackpressureProperties {
		executors = new TreeMap<>(executors);
		channels = new TreeMap<>(channels);
	}

	/**
	 * Further sources of load.
	 *
	 * @param files Properties, JSON or CSV files of resource names and loads, which are
	 * read again every few seconds.
	 * @param fileMaxAge Time since its last write after which a file is outdated, or 0
	 * for never.
	 * @param fileGracePeriod How long a load that can no longer be read from its file
	 * keeps its last value.
	 * @param meters Micrometer gauges by resource name.
	 */
	public record Monitors(@DefaultValue List<String> files, @DefaultValue("10m") Duration fileMaxAge,
			@DefaultValue("10s") Duration fileGracePeriod, @DefaultValue Map<String, Meter> meters) {

		public Monitors {
			meters = new TreeMap<>(meters);
		}

	}

	/**
	 * A Micrometer gauge, or a ratio of two, as a resource.
	 *
	 * @param gauge Name of the gauge that gives the load.
	 * @param dividedBy Name of the gauge to divide it by.
	 * @param tags Tags that the gauges must have.
	 */
	public record Meter(@Nullable String gauge, @Nullable String dividedBy, @DefaultValue Map<String, String> tags) {
	}

	/**
	 * Where learned costs are kept.
	 *
	 * @param file File in which learned costs survive a restart.
	 */
	public record Learning(@Nullable String file) {
	}

	/**
	 * Where running tasks may be paused.
	 *
	 * @param enabled Whether to add checkpoints to data sources and HTTP clients when a
	 * queue is resource-constraining.
	 * @param agent Whether to add checkpoints to every blocking client, by instrumenting
	 * the JDK's sockets. Needs Byte Buddy and its agent.
	 */
	public record Checkpoints(@DefaultValue("true") boolean enabled, @DefaultValue("false") boolean agent) {
	}

	/**
	 * When a queue counts as near capacity.
	 *
	 * @param highWatermark Part of its capacity at which a queue comes under pressure.
	 * @param lowWatermark Part of its capacity at which it recovers.
	 */
	public record Pressure(@DefaultValue("80%") String highWatermark, @DefaultValue("50%") String lowWatermark) {
	}

	/**
	 * How a refusal inside a web request is answered.
	 *
	 * @param enabled Whether to answer a refusal that the application does not handle
	 * with 503.
	 * @param retryAfter Value of the Retry-After header, rounded up to whole seconds.
	 */
	public record Web(@DefaultValue("false") boolean enabled, @DefaultValue("5s") Duration retryAfter) {
	}

	/**
	 * Whether sustained pressure turns traffic away.
	 *
	 * @param enabled Whether to leave readiness under sustained pressure.
	 * @param after How long a queue must be under pressure without a break.
	 * @param queues Names of the queues that count. Left out, all do.
	 */
	public record Readiness(@DefaultValue("false") boolean enabled, @DefaultValue("30s") Duration after,
			@DefaultValue List<String> queues) {
	}

	/**
	 * Kafka listeners that feed queues.
	 *
	 * @param listeners Name of the queue that each listener feeds, by listener id.
	 */
	public record Kafka(@DefaultValue Map<String, String> listeners) {
	}

}
