package io.github.backpressure.async;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares whose work a call of an {@code @Async} or {@link Queued} method is. Keys take
 * turns under {@code order: fair}, and each has its own {@code per-key} limits. On a
 * class, it applies to the methods that have none of their own.
 */
@Target({ ElementType.METHOD, ElementType.TYPE })
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface TaskKey {

	/**
	 * A SpEL expression over the arguments ({@code #tenant}, {@code #p0.account}) that is
	 * evaluated on the calling thread. The key is the text of its result, and calls for
	 * which it is null share one key.
	 */
	String value();

}
