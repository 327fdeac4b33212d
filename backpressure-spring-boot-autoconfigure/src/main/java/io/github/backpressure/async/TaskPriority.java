package io.github.backpressure.async;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares the priority of an {@code @Async} or {@link Queued} method on an executor with
 * {@code order: priority}. On a class, it applies to the methods that have none of their
 * own.
 */
@Target({ ElementType.METHOD, ElementType.TYPE })
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface TaskPriority {

	/** The priority. Higher starts first, and work that declares none has 0. */
	int value();

}
