package io.github.backpressure.constraint;

import java.util.Collections;

import org.jspecify.annotations.Nullable;

/**
 * A strategy that can be exchanged while its queue runs. Each part of the current one
 * keeps a {@link PluginGuard} of its own. It is public for the library's other packages.
 */
public final class ReplaceableStrategy implements ConstraintStrategy {

	private final String queueName;

	private volatile GuardedStrategy current;

	public ReplaceableStrategy(String queueName, ConstraintStrategy initial) {
		this.queueName = queueName;
		this.current = new GuardedStrategy(queueName, Collections.singletonList(initial));
	}

	/** Has the given strategy make all later judgements. */
	public void replaceWith(ConstraintStrategy strategy) {
		this.current = new GuardedStrategy(this.queueName, Collections.singletonList(strategy));
	}

	@Override
	public @Nullable Objection judge(TrackedTask head, Conditions conditions) {
		return this.current.judge(head, conditions);
	}

}
