package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.Map;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Configuration properties for executors. The components of these records are also the
 * list of valid keys.
 *
 * @param enabled Whether to enable the auto-configuration.
 * @param enableAsync Whether declaring an executor switches on support for the Async
 * annotation.
 * @param defaultExecutor Name of the executor for Async methods that name none.
 * @param defaults Settings that every executor inherits.
 * @param executors Executors by bean name.
 * @param monitors Further sources of load.
 */
@ConfigurationProperties(BackpressureProperties.PREFIX)
public record BackpressureProperties(@DefaultValue("true") boolean enabled, @DefaultValue("true") boolean enableAsync,
		@Nullable String defaultExecutor, @NestedConfigurationProperty @DefaultValue ExecutorProperties defaults,
		@DefaultValue Map<String, ExecutorProperties> executors, @DefaultValue Monitors monitors) {

	static final String PREFIX = "backpressure";

	/**
	 * Further sources of load.
	 *
	 * @param files Properties, JSON or CSV files of resource names and loads, which are
	 * read again every few seconds.
	 * @param meters Micrometer gauges by resource name.
	 */
	public record Monitors(@DefaultValue List<String> files, @DefaultValue Map<String, Meter> meters) {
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

}
