package io.github.backpressure.constraint;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a task before it runs.
 *
 * @param kind the name under which its costs are learned, shared by tasks that are alike
 * @param priority its place in an executor with priority order; higher starts first
 * @param load the load that it declares, if any
 * @param key whose it is, in an executor with fair order
 */
public record TaskProfile(String kind, int priority, @Nullable Load load, @Nullable String key) {

	/**
	 * Weak, because a JDK class would otherwise keep its profile, and so the library's
	 * class loader, for good. A profile that is in use stays the only one of its class.
	 */
	private static final ClassValue<Reference<TaskProfile>> PROFILES = new ClassValue<>() {

		@Override
		protected Reference<TaskProfile> computeValue(Class<?> type) {
			return new WeakReference<>(new TaskProfile(type.getName(), 0, null));
		}

	};

	private static final ClassValue<Boolean> DECLARES = new ClassValue<>() {

		@Override
		protected Boolean computeValue(Class<?> type) {
			return LoadAware.class.isAssignableFrom(type) || Prioritized.class.isAssignableFrom(type)
					|| Keyed.class.isAssignableFrom(type);
		}

	};

	public TaskProfile {
		Objects.requireNonNull(kind, "kind");
	}

	/** Creates a profile without a key. */
	public TaskProfile(String kind, int priority, @Nullable Load load) {
		this(kind, priority, load, null);
	}

	/** Returns this profile with the given key. */
	public TaskProfile withKey(@Nullable String key) {
		return new TaskProfile(this.kind, this.priority, this.load, key);
	}

	/** Returns the profile of a task: its class, and what it states about itself. */
	public static TaskProfile of(Object task) {
		if (!isDeclaredBy(task.getClass())) {
			return ofType(task.getClass());
		}
		return new TaskProfile(task.getClass().getName(), (task instanceof Prioritized ranked) ? ranked.priority() : 0,
				(task instanceof LoadAware aware) ? aware.load() : null,
				(task instanceof Keyed keyed) ? keyed.key() : null);
	}

	/** Returns the profile that the tasks of a class share when they state nothing. */
	public static TaskProfile ofType(Class<?> type) {
		TaskProfile profile;
		while ((profile = PROFILES.get(type).get()) == null) {
			PROFILES.remove(type);
		}
		return profile;
	}

	/** Returns whether tasks of a class state a load, a priority or a key. */
	public static boolean isDeclaredBy(Class<?> type) {
		return DECLARES.get(type);
	}

}
