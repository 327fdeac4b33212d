package io.github.backpressure.autoconfigure;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Adds the declared executors, {@code @Async}, channels and the 503 for a refusal to a
 * test slice, such as {@code @WebMvcTest}. A property that names a bean which the slice
 * leaves out is ignored.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration({ BackpressureAutoConfiguration.class, BackpressureUpstreamAutoConfiguration.class })
public @interface AutoConfigureBackpressure {

}
