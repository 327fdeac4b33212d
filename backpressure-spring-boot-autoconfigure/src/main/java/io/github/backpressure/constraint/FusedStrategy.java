package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * Asks strategies in turn until one objects. Each has a {@link Fuse} of its own, so one
 * that fails does not open the gate for the others.
 */
final class FusedStrategy implements ConstraintStrategy {

	private final List<ConstraintStrategy> parts = new ArrayList<>();

	private final boolean builtIn;

	FusedStrategy(String queueName, List<ConstraintStrategy> strategies) {
		for (ConstraintStrategy strategy : strategies) {
			Objects.requireNonNull(strategy, () -> "The strategy factory of queue '" + queueName + "' returned null");
			this.parts.add(fused(queueName, strategy));
		}
		this.builtIn = strategies.stream()
			.allMatch((strategy) -> strategy instanceof BuiltInStrategy
					|| (strategy instanceof FusedStrategy fused && fused.builtIn));
	}

	private static ConstraintStrategy fused(String queueName, ConstraintStrategy strategy) {
		// One more fuse around parts that have their own would skip them all together.
		if (strategy instanceof FusedStrategy || strategy instanceof ReplaceableStrategy) {
			return strategy;
		}
		Fuse fuse = new Fuse("A strategy of queue '" + queueName + "'", strategy instanceof BuiltInStrategy);
		return (head, conditions) -> fuse.call(() -> strategy.judge(head, conditions));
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
