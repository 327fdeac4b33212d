package io.github.backpressure.async;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method's caller wait for its turn in an executor, and then run the method
 * itself, as one of that executor's tasks. The wait comes before the method's other
 * advice, such as {@code @Transactional}. {@link TaskLoad}, {@link TaskPriority} and
 * {@link TaskKey} apply as they do to an {@code @Async} method.
 * <p>
 * A call throws {@link TaskRefusedException} if the executor refuses it, or an interrupt,
 * the deadline or a shutdown ends the wait.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Queued {

	/** The name of the executor. Property placeholders are resolved. */
	String value();

}
