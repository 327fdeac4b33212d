package io.github.backpressure.internal.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.internal.support.SelfGuarding;
import org.jspecify.annotations.Nullable;

/**
 * Asks strategies in turn until one objects. Each has a {@link PluginGuard} of its own,
 * so one that fails does not open the gate for the others.
 */
public final class GuardedStrategy implements ConstraintStrategy, SelfGuarding {

	private final List<ConstraintStrategy> parts = new ArrayList<>();

	private final boolean builtIn;

	public GuardedStrategy(String queueName, List<ConstraintStrategy> strategies) {
		for (ConstraintStrategy strategy : strategies) {
			Objects.requireNonNull(strategy, () -> "The strategy factory of queue '" + queueName + "' returned null");
			this.parts.add(guarded(queueName, strategy));
		}
		this.builtIn = strategies.stream()
			.allMatch((strategy) -> strategy instanceof BuiltInStrategy
					|| (strategy instanceof GuardedStrategy guarded && guarded.builtIn));
	}

	private static ConstraintStrategy guarded(String queueName, ConstraintStrategy strategy) {
		if (strategy instanceof SelfGuarding) {
			return strategy;
		}
		PluginGuard guard = new PluginGuard("A strategy of queue '" + queueName + "'",
				strategy instanceof BuiltInStrategy);
		return (head, conditions) -> guard.call(() -> strategy.judge(head, conditions));
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		for (ConstraintStrategy part : this.parts) {
			Objection objection = part.judge(head, conditions);
			if (objection != null) {
				return objection;
			}
		}
		return null;
	}

	boolean isBuiltIn() {
		return this.builtIn;
	}

}
