package io.github.backpressure.resource;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * An exponentially weighted moving average of each resource's load. A reading weighs by
 * the time since the one before, so the result does not depend on how often they come.
 * Not thread-safe.
 */
final class Ewma {

	private final double timeConstantNanos;

	private Map<String, Double> averages = Map.of();

	private long updatedAt;

	Ewma(Duration timeConstant) {
		this.timeConstantNanos = (double) TimeUnit.NANOSECONDS.convert(timeConstant);
	}

	/** Returns the new averages. A resource starts afresh after it read {@code NaN}. */
	Map<String, Double> update(Map<String, Double> loads, long now) {
		double weight = 1 - Math.exp(-(now - this.updatedAt) / this.timeConstantNanos);
		Map<String, Double> next = new LinkedHashMap<>();
		loads.forEach((resource, load) -> {
			Double average = this.averages.get(resource);
			next.put(resource,
					(average == null || average.isNaN()) ? load : Double.valueOf(average + weight * (load - average)));
		});
		this.averages = next;
		this.updatedAt = now;
		return Collections.unmodifiableMap(next);
	}

}
