package io.github.backpressure.constraint;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a task before it runs.
 *
 * @param kind the name under which its costs are learned, shared by tasks that are alike
 * @param priority its place in an executor with priority order; higher starts first
 * @param load the load that it declares, if any
 */
public record TaskProfile(String kind, int priority, @Nullable Load load) {

	private static final ClassValue<Type> TYPES = new ClassValue<>() {

		@Override
		protected Type computeValue(Class<?> type) {
			return new Type(new TaskProfile(type.getName(), 0, null),
					LoadAware.class.isAssignableFrom(type) || Prioritized.class.isAssignableFrom(type));
		}

	};

	public TaskProfile {
		Objects.requireNonNull(kind, "kind");
	}

	/** Returns the profile of a task: its class, and what it states about itself. */
	public static TaskProfile of(Object task) {
		Type type = TYPES.get(task.getClass());
		if (!type.declares()) {
			return type.profile();
		}
		return new TaskProfile(type.profile().kind(), (task instanceof Prioritized ranked) ? ranked.priority() : 0,
				(task instanceof LoadAware aware) ? aware.load() : null);
	}

	/** Returns the profile that the tasks of a class share when they state nothing. */
	public static TaskProfile ofType(Class<?> type) {
		return TYPES.get(type).profile();
	}

	/** Returns whether tasks of a class are {@link LoadAware} or {@link Prioritized}. */
	public static boolean isDeclaredBy(Class<?> type) {
		return TYPES.get(type).declares();
	}

	private record Type(TaskProfile profile, boolean declares) {
	}

}
