package io.github.backpressure.async;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares what one call of an {@code @Async} or {@link Queued} method costs, in place of
 * what would be guessed or learned. On a class, it applies to the methods that have none
 * of their own.
 * <p>
 * Each value is a literal, or a SpEL expression over the arguments ({@code #upload},
 * {@code #p0}) that is evaluated on the calling thread. Property placeholders are
 * resolved first.
 */
@Target({ ElementType.METHOD, ElementType.TYPE })
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface TaskLoad {

	/** The cores that a call keeps busy, such as {@code 1} or {@code 5%}. */
	String cpu() default "";

	/** The heap that a call holds, such as {@code 64MB} or {@code #upload.size * 4}. */
	String heap() default "";

	/** The load that a call puts on other resources. */
	Resource[] resources() default {};

	/** The load on one resource that a monitor reports. */
	@Target({})
	@Retention(RetentionPolicy.RUNTIME)
	@interface Resource {

		/** The name of the resource. */
		String name();

		/** The part of it that a call takes, such as {@code 0.05} or {@code 5%}. */
		String load();

	}

}
