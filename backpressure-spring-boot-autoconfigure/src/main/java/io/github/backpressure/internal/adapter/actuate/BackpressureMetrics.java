package io.github.backpressure.internal.adapter.actuate;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;

/**
 * Registers the {@code backpressure.*} meters. Binding again adds only the queues and
 * resources that have appeared since.
 */
public final class BackpressureMetrics implements MeterBinder {

	private final Map<MeterRegistry, Bound> registries = new HashMap<>();

	private final Queues queues;

	private final PressureWatch pressure;

	public BackpressureMetrics(Queues queues, PressureWatch pressure) {
		this.queues = queues;
		this.pressure = pressure;
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		Bound bound = this.registries.computeIfAbsent(registry, (key) -> new Bound(new HashMap<>(), new HashSet<>()));
		Set<String> resources = new TreeSet<>(this.queues.resources().keySet());
		for (ManagedQueue queue : this.queues.all()) {
			bound.queues().computeIfAbsent(queue.name(), (name) -> new QueueMeters(queue, this.pressure, registry));
			resources.addAll(queue.settings().thresholds().keySet());
		}
		for (String resource : resources) {
			if (bound.resources().add(resource)) {
				Gauge.builder("backpressure.resource.load", this.queues, (source) -> load(source, resource))
					.description("The load of a resource: 0 idle, 1 full, NaN unavailable")
					.tag("resource", resource)
					.register(registry);
			}
		}
	}

	private static double load(Queues queues, String resource) {
		Double sampled = queues.resources().get(resource);
		if (sampled != null || !resource.equals("connections")) {
			return Objects.requireNonNullElse(sampled, Double.NaN);
		}
		// The gates count connections themselves, and know no pool until a task uses one.
		return queues.all()
			.stream()
			.map((queue) -> queue.snapshot().admission())
			.filter((admission) -> admission != null && admission.measured().containsKey(resource))
			.mapToDouble((admission) -> admission.measured().getOrDefault(resource, Double.NaN))
			.max()
			.orElse(0);
	}

	/** Binds again to every registry that it has been bound to. */
	public synchronized void update() {
		List.copyOf(this.registries.keySet()).forEach(this::bindTo);
	}

	/** Brings the meters of each kind of task up to date. */
	public synchronized void updateKinds() {
		this.registries.values().forEach((bound) -> bound.queues().values().forEach(QueueMeters::updateKinds));
	}

	private record Bound(Map<String, QueueMeters> queues, Set<String> resources) {
	}

}
