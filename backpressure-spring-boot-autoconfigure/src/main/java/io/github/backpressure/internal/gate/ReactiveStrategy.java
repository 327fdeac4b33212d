package io.github.backpressure.internal.gate;

import java.util.Map;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.StrategyContext;
import io.github.backpressure.constraint.TrackedTask;
import org.jspecify.annotations.Nullable;

/**
 * Holds the head while a smoothed reading is over its threshold, and reopens on a ramp.
 */
public final class ReactiveStrategy implements BuiltInStrategy {

	private final Hysteresis hysteresis = new Hysteresis();

	private final Ramp ramp;

	public ReactiveStrategy(StrategyContext context) {
		this.ramp = new Ramp(context.machine().cores());
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		for (Map.Entry<String, Double> limit : conditions.thresholds().entrySet()) {
			double load = conditions.readings().smoothed(limit.getKey());
			if (this.hysteresis.isShut(limit.getKey(), load, limit.getValue())) {
				this.ramp.restart(conditions);
				return new Objection(limit.getKey(), "threshold", load, limit.getValue(), Rule.LATER);
			}
		}
		return this.ramp.judge(conditions);
	}

}
