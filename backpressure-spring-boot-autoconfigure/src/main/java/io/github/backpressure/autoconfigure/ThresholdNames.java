package io.github.backpressure.autoconfigure;

import java.util.Set;

import io.github.backpressure.resource.ResourceSampler;

/**
 * Matches the resource that a threshold names with those that monitors report. An
 * environment variable cannot spell {@code load-average}.
 */
record ThresholdNames(BackpressureConfiguration configuration, ResourceSampler sampler) {

	/** Returns the resource as its monitor spells it, and throws if none reports it. */
	String resolve(String queue, String resource) {
		Set<String> reported = this.sampler.resources();
		if (reported.contains(resource)) {
			return resource;
		}
		return PropertyKey.find(resource, reported).orElseGet(() -> {
			this.configuration.reportMissing(this.configuration.invalid(queue, "thresholds." + resource,
					"names a resource that no monitor reports; use one of %s, or add a ResourceMonitor bean or an entry under 'backpressure.monitors'"
						.formatted(String.join(", ", reported))),
					this.sampler.hasSilentMonitors() ? "a monitor that has not answered yet may report it" : null);
			return resource;
		});
	}

}
