package io.github.backpressure.queue;

import java.util.Map;
import java.util.Set;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.resource.ResourceSampler;

/** The settings in force at a queue's gate. A change is checked before it is made. */
final class GateSettings {

	/** The number of consumers is the real bound; the gate only needs a ceiling. */
	private static final int MAX_CONCURRENCY = 10_000;

	private final Gate gate;

	private final ResourceSampler sampler;

	private volatile QueueSettings settings;

	GateSettings(QueueSettings settings, Gate gate, ResourceSampler sampler) {
		this.gate = gate;
		this.sampler = sampler;
		this.settings = monitored(settings, sampler);
	}

	static QueueSettings.Builder defaults() {
		return QueueSettings.resourceConstraining().capacity(MAX_CONCURRENCY).maxConcurrency(MAX_CONCURRENCY);
	}

	QueueSettings current() {
		return this.settings;
	}

	synchronized void setThresholds(Map<String, Double> thresholds) {
		QueueSettings.Builder next = this.settings.toBuilder();
		this.settings.thresholds().keySet().forEach(next::noThreshold);
		thresholds.forEach(next::threshold);
		apply(monitored(next.build(), this.sampler));
	}

	synchronized void setMinConcurrency(int minConcurrency) {
		apply(this.settings.toBuilder().minConcurrency(minConcurrency).build());
	}

	private void apply(QueueSettings settings) {
		this.gate.configure(settings);
		this.settings = settings;
	}

	/** Refuses a threshold on an unknown resource, which would have no effect. */
	private static QueueSettings monitored(QueueSettings settings, ResourceSampler sampler) {
		Set<String> known = sampler.resources();
		for (String resource : settings.thresholds().keySet()) {
			if (!known.contains(resource) && !sampler.hasSilentMonitors()) {
				throw new InvalidSettingException("thresholds." + resource,
						"names a resource that no monitor reports; there are " + known);
			}
		}
		return settings;
	}

}
