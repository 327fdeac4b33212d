package io.github.backpressure.internal.gate;

import java.util.Map;
import java.util.function.Function;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Holds the head while a monitored resource is over its threshold, or will be once the
 * work that has started shows in its readings.
 */
final class ThresholdRule {

	private final Function<String, ResourceModel> models;

	private final Hysteresis hysteresis = new Hysteresis();

	ThresholdRule(Function<String, ResourceModel> models) {
		this.models = models;
	}

	@Nullable Objection judge(MeteredTask head, Conditions conditions) {
		Readings readings = conditions.readings();
		for (Map.Entry<String, Double> limit : conditions.thresholds().entrySet()) {
			String resource = limit.getKey();
			boolean modelled = ResourceModel.isModelled(resource);
			if (!modelled && !readings.overridden().contains(resource)) {
				continue;
			}
			double threshold = limit.getValue();
			double measured = readings.smoothed(resource);
			// The model learns from every reading, so it is asked first.
			double predicted = modelled ? this.models.apply(resource).predict(readings, conditions.nanoTime())
					: measured;
			if (this.hysteresis.isShut(resource, measured, threshold)) {
				return new Objection(resource, "threshold", measured, threshold, Rule.LATER);
			}
			// With nothing running there is nothing to wait for, whatever is predicted.
			if (modelled && conditions.running() > 0 && !Double.isNaN(measured)) {
				double expected = predicted + head.stated.resources().getOrDefault(resource, 0.0);
				// The tolerance lets four declared loads of 0.2 fit under 0.8.
				if (expected > threshold + 1e-9) {
					return new Objection(resource, "prediction", expected, threshold, Rule.LATER);
				}
			}
		}
		return null;
	}

}
