package io.github.backpressure.internal.async;

import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

import io.github.backpressure.async.TaskLoad;

import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.common.LiteralExpression;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;

/** One value of a {@link TaskLoad}: a literal with its unit, or SpEL. */
record LoadExpression(Expression expression, boolean isConstant, ToDoubleFunction<String> literal) {

	private static final SpelExpressionParser parser = new SpelExpressionParser();

	private static final Pattern LITERAL = Pattern.compile("[\\d.,]+ ?(%|\\p{Alpha}*)");

	/**
	 * Parses a value.
	 * @param literal reads a number with its unit
	 */
	static LoadExpression parse(String text, ToDoubleFunction<String> literal, MethodArguments arguments) {
		if (LITERAL.matcher(text).matches()) {
			return new LoadExpression(new LiteralExpression(text), true, literal);
		}
		SpelExpression parsed = parser.parseRaw(text);
		return new LoadExpression(parsed, !arguments.areUsedBy(parsed.getAST()), literal);
	}

	double evaluate(EvaluationContext context) {
		Object value = this.expression.getValue(context);
		Assert.notNull(value, "the result is null");
		double amount = (value instanceof Number number) ? number.doubleValue()
				: this.literal.applyAsDouble(value.toString());
		Assert.isTrue(amount >= 0 && Double.isFinite(amount), () -> "the result must be 0 or more, but is " + value);
		return amount;
	}

}
