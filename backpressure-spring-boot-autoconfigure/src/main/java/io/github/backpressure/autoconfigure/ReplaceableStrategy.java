package io.github.backpressure.autoconfigure;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.StrategyContext;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.internal.SelfGuarding;

/** The default strategy, until the application's bean is ready to take its place. */
final class ReplaceableStrategy implements ConstraintStrategy, SelfGuarding {

	private final StrategyContext context;

	private volatile ConstraintStrategy current;

	ReplaceableStrategy(StrategyContext context) {
		this.context = context;
		this.current = guarded(ConstraintStrategies.predictive(), context);
	}

	void replaceWith(ConstraintStrategyFactory factory) {
		this.current = guarded(factory, this.context);
	}

	private static ConstraintStrategy guarded(ConstraintStrategyFactory factory, StrategyContext context) {
		return ConstraintStrategies.allOf(factory).create(context);
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		return this.current.judge(head, conditions);
	}

}
