package io.github.backpressure.internal.gate;

import java.util.Map;
import java.util.random.RandomGenerator;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.StrategyContext;
import io.github.backpressure.constraint.TrackedTask;
import org.jspecify.annotations.Nullable;

/**
 * Starts the head by a chance that falls from 1 at three quarters of a threshold to 0 at
 * it, so that instances that watch the same resource do not all stop and start together.
 */
public final class ProbabilisticStrategy implements BuiltInStrategy {

	private static final double BAND = 0.25;

	private final RandomGenerator random;

	private final Ramp ramp;

	private @Nullable Objection lostDraw;

	private long drawnAt;

	public ProbabilisticStrategy(StrategyContext context, RandomGenerator random) {
		this.random = random;
		this.ramp = new Ramp(context.machine().cores());
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		// A lost draw stands for a while, or asking often would be as good as winning.
		if (this.lostDraw != null && conditions.nanoTime() - this.drawnAt < Rule.LATER.toNanos()) {
			return this.lostDraw;
		}
		this.lostDraw = draw(conditions);
		this.drawnAt = conditions.nanoTime();
		if (this.lostDraw != null) {
			this.ramp.restart(conditions);
			return this.lostDraw;
		}
		return this.ramp.judge(conditions);
	}

	private @Nullable Objection draw(Conditions conditions) {
		for (Map.Entry<String, Double> limit : conditions.thresholds().entrySet()) {
			double threshold = limit.getValue();
			double load = conditions.readings().smoothed(limit.getKey());
			double chance = (threshold - load) / (BAND * threshold);
			if (chance < 1 && this.random.nextDouble() >= chance) {
				return new Objection(limit.getKey(), "chance", load, threshold, Rule.LATER);
			}
		}
		return null;
	}

}
