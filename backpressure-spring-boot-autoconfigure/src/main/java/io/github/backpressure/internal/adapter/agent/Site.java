package io.github.backpressure.internal.adapter.agent;

import java.util.function.Function;

import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.matcher.ElementMatcher;
import org.jspecify.annotations.Nullable;

/**
 * Methods that call a hook when they begin.
 *
 * @param type the name of the class that declares them
 * @param methods which of its methods
 * @param advice the one of {@link Advices} that says what the hook gets and returns
 * @param hook runs on every thread that calls such a method
 */
record Site(String type, ElementMatcher<? super MethodDescription> methods, Class<?> advice,
		Function<Object, @Nullable Object> hook) {

}
