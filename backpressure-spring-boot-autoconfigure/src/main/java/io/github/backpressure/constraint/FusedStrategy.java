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

	private final List<Part> parts = new ArrayList<>();

	private final boolean builtIn;

	FusedStrategy(String queueName, List<ConstraintStrategy> strategies) {
		for (ConstraintStrategy strategy : strategies) {
			Objects.requireNonNull(strategy, () -> "The strategy factory of queue '" + queueName + "' returned null");
			if (strategy instanceof FusedStrategy fused) {
				this.parts.addAll(fused.parts);
			}
			else {
				this.parts.add(new Part(strategy,
						new Fuse("A strategy of queue '" + queueName + "'", strategy instanceof BuiltInStrategy)));
			}
		}
		this.builtIn = this.parts.stream().allMatch((part) -> part.strategy() instanceof BuiltInStrategy);
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		for (Part part : this.parts) {
			Objection objection = part.fuse().call(() -> part.strategy().judge(head, conditions));
			if (objection != null) {
				return objection;
			}
		}
		return null;
	}

	boolean isBuiltIn() {
		return this.builtIn;
	}

	private record Part(ConstraintStrategy strategy, Fuse fuse) {
	}

}
