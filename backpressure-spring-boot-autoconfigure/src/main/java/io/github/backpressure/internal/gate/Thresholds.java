package io.github.backpressure.internal.gate;

import java.util.List;
import java.util.Map;

import io.github.backpressure.resource.Readings;

/**
 * A queue's thresholds, sorted out once so that no task pays for looking them up.
 *
 * @param all every threshold, by resource
 * @param cpu that of the CPU, or NaN
 * @param heap that of the heap, or NaN
 * @param connections that of each pool of connections, or NaN
 * @param modelled the other resources
 */
record Thresholds(Map<String, Double> all, double cpu, double heap, double connections, List<String> modelled) {

	static Thresholds of(Map<String, Double> all) {
		return new Thresholds(all, all.getOrDefault(Readings.CPU, Double.NaN),
				all.getOrDefault(Readings.HEAP, Double.NaN), all.getOrDefault(Readings.CONNECTIONS, Double.NaN),
				all.keySet().stream().filter(ResourceModel::isModelled).toList());
	}

	/** Returns these if they were made of that very map, and else new ones. */
	@SuppressWarnings("ReferenceEquality")
	Thresholds updatedTo(Map<String, Double> all) {
		return (all == this.all) ? this : of(all);
	}

}
