package io.github.backpressure.constraint;

/** Makes a strategy for each queue that uses it. */
@FunctionalInterface
public interface ConstraintStrategyFactory {

	/** Returns the strategy of one queue. */
	ConstraintStrategy create(StrategyContext context);

}
