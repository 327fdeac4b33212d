package io.github.backpressure.constraint;

import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * Holds the head while a smoothed reading is over its threshold, and reopens on a ramp.
 */
final class ReactiveStrategy implements BuiltInStrategy {

	private final Hysteresis hysteresis = new Hysteresis();

	private final Ramp ramp;

	ReactiveStrategy(StrategyContext context) {
		this.ramp = new Ramp(context.machine().cores());
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		for (Map.Entry<String, Double> limit : conditions.thresholds().entrySet()) {
			double load = conditions.readings().smoothed(limit.getKey());
			if (this.hysteresis.isShut(limit.getKey(), load, limit.getValue())) {
				this.ramp.restart(conditions);
				return new Objection(limit.getKey(), "threshold", load, limit.getValue(), Objection.LATER);
			}
		}
		return this.ramp.judge(conditions);
	}

}
