package io.github.backpressure.resource;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Joins several monitors. One that throws makes only its own resources unavailable. */
final class AggregateMonitor implements ResourceMonitor {

	private final List<ResourceMonitor> monitors;

	private final List<MonitorGuard> guards = new ArrayList<>();

	private final BinaryOperator<Double> winner;

	AggregateMonitor(List<ResourceMonitor> monitors, BinaryOperator<Double> winner) {
		this.monitors = monitors;
		this.winner = winner;
		for (ResourceMonitor monitor : monitors) {
			this.guards.add(new MonitorGuard("part " + (this.guards.size() + 1) + " of an aggregate", monitor,
					Machine.system()));
		}
	}

	@Override
	public synchronized Map<String, Double> loads() {
		Map<String, Double> loads = new LinkedHashMap<>();
		for (MonitorGuard guard : this.guards) {
			guard.poll(Runnable::run);
			guard.loads().forEach((resource, load) -> loads.merge(resource, load, this.winner));
		}
		return loads;
	}

	@Override
	public Set<String> resources() {
		return this.monitors.stream().flatMap((monitor) -> monitor.resources().stream()).collect(Collectors.toSet());
	}

}
