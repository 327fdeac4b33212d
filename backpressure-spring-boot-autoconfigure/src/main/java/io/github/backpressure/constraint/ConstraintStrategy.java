package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/**
 * Decides whether the head of one queue may start. A queue asks from one thread at a
 * time, and not at all while it runs fewer than {@code min-concurrency} tasks. A strategy
 * that throws or hangs holds nothing back, and is logged once.
 */
@FunctionalInterface
public interface ConstraintStrategy {

	/**
	 * Judges the head. It may be asked again about a task that it has let pass.
	 * @return why it must wait, or null if it may start
	 */
	@Nullable Objection judge(TrackedTask head, Conditions conditions);

}
