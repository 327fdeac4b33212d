package io.github.backpressure.constraint;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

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

	/** Returns the built-in strategies by the names that configuration gives them. */
	public static Map<String, ConstraintStrategyFactory> builtIn() {
		Map<String, ConstraintStrategyFactory> strategies = new LinkedHashMap<>();
		strategies.put(DEFAULT, predictive());
		strategies.put("reactive", reactive());
		return Collections.unmodifiableMap(strategies);
	}

}
