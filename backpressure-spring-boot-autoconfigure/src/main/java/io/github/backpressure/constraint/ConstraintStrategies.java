package io.github.backpressure.constraint;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

import io.github.backpressure.internal.gate.GuardedStrategy;
import io.github.backpressure.internal.gate.PredictiveStrategy;
import io.github.backpressure.internal.gate.ProbabilisticStrategy;
import io.github.backpressure.internal.gate.ReactiveStrategy;

/** The built-in strategies. */
public final class ConstraintStrategies {

	/** The name of the default strategy. */
	public static final String DEFAULT = "predictive";

	private ConstraintStrategies() {
	}

	/** Holds the head if its expected load does not fit beside that of running work. */
	public static ConstraintStrategyFactory predictive() {
		return PredictiveStrategy::new;
	}

	/**
	 * Holds the head while a measured load is over its threshold, and reopens gradually.
	 */
	public static ConstraintStrategyFactory reactive() {
		return ReactiveStrategy::new;
	}

	/** Starts the head by a chance that falls as a measured load nears its threshold. */
	public static ConstraintStrategyFactory probabilistic() {
		return (context) -> new ProbabilisticStrategy(context, new SplittableRandom());
	}

	/**
	 * Starts the head only if each of the strategies would. The first objection counts.
	 */
	public static ConstraintStrategyFactory allOf(ConstraintStrategyFactory... factories) {
		List<ConstraintStrategyFactory> parts = List.of(factories);
		return (context) -> new GuardedStrategy(context.queueName(),
				parts.stream().map((part) -> part.create(context)).toList());
	}

	/** Returns the built-in strategies by the names that configuration gives them. */
	public static Map<String, ConstraintStrategyFactory> builtIn() {
		Map<String, ConstraintStrategyFactory> strategies = new LinkedHashMap<>();
		strategies.put(DEFAULT, predictive());
		strategies.put("reactive", reactive());
		strategies.put("probabilistic", probabilistic());
		return Collections.unmodifiableMap(strategies);
	}

}
