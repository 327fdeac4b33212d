package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Method;

import io.github.backpressure.async.TaskKey;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.jspecify.annotations.Nullable;

import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;

/** A method's {@link TaskKey}, parsed and checked. */
final class DeclaredKey {

	private final String description;

	private final MethodArguments arguments;

	private final SpelExpression expression;

	DeclaredKey(TaskKey annotation, Method method, String kind) {
		this.description = "The @TaskKey of %s is '%s'".formatted(kind, annotation.value());
		this.arguments = new MethodArguments(method);
		try {
			this.expression = new SpelExpressionParser().parseRaw(annotation.value());
			Assert.isTrue(this.arguments.areUsedBy(this.expression.getAST()), "it names no argument");
		}
		catch (RuntimeException ex) {
			throw new InvalidConfigurationException(this.description + ": " + ex.getMessage(),
					"Write an expression over the method's arguments, such as \"#tenant\", \"#order.customerId\" or \"#p0\".");
		}
	}

	/** Returns the key of a call with the given arguments. */
	@Nullable String of(@Nullable Object[] values) {
		try {
			Object key = this.expression.getValue(this.arguments.contextOf(values));
			return (key != null) ? key.toString() : null;
		}
		catch (RuntimeException ex) {
			throw new IllegalArgumentException(this.description + ": " + ex.getMessage(), ex);
		}
	}

}
