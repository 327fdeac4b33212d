package io.github.backpressure.internal.async;

import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.github.backpressure.async.TaskLoad;
import org.jspecify.annotations.Nullable;

import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.Assert;

/** One value of a {@link TaskLoad}: a literal with its unit, or SpEL. */
final class LoadExpression {

	private static final SpelExpressionParser parser = new SpelExpressionParser();

	private static final Pattern LITERAL = Pattern.compile("[\\d.,]+ ?(%|\\p{Alpha}*)");

	private final ToDoubleFunction<String> literal;

	private final @Nullable Expression expression;

	private final double constant;

	/**
	 * Parses a value.
	 * @param literal reads a number with its unit
	 * @param variables the type of each argument, by every name that it has
	 */
	LoadExpression(String text, ToDoubleFunction<String> literal, Map<String, Class<?>> variables) {
		this.literal = literal;
		SpelExpression parsed = LITERAL.matcher(text).matches() ? null : parser.parseRaw(text);
		if (parsed != null && usesArguments(parsed.getAST(), variables)) {
			this.expression = parsed;
			this.constant = Double.NaN;
		}
		else {
			this.expression = null;
			this.constant = amount((parsed != null) ? parsed.getValue() : text);
		}
	}

	private static boolean usesArguments(SpelNode node, Map<String, Class<?>> variables) {
		boolean uses = false;
		if (node instanceof VariableReference && !node.toStringAST().equals("#this")) {
			Assert.isTrue(variables.containsKey(node.toStringAST().substring(1)),
					() -> node.toStringAST() + " is not an argument; the method has " + variables.keySet());
			uses = true;
		}
		if (node instanceof CompoundExpression && node.getChild(0) instanceof VariableReference variable) {
			checkMember(variables.get(variable.toStringAST().substring(1)), node.getChild(1));
		}
		for (int i = 0; i < node.getChildCount(); i++) {
			uses |= usesArguments(node.getChild(i), variables);
		}
		return uses;
	}

	/** Only a final type is certain to lack a member: a subclass might add it. */
	private static void checkMember(@Nullable Class<?> type, SpelNode node) {
		String member = (node instanceof PropertyOrFieldReference property) ? property.getName()
				: (node instanceof MethodReference method) ? method.getName() : null;
		if (member == null || type == null || type.isArray() || type.isPrimitive()
				|| !Modifier.isFinal(type.getModifiers())) {
			return;
		}
		Assert.isTrue(
				Stream.<Member>concat(Arrays.stream(type.getMethods()), Arrays.stream(type.getFields()))
					.anyMatch((candidate) -> candidate.getName().matches("(?i)(get|is)?" + Pattern.quote(member))),
				() -> type.getSimpleName() + " has no public member '" + member + "'");
	}

	boolean isConstant() {
		return this.expression == null;
	}

	double evaluate(EvaluationContext context) {
		return (this.expression != null) ? amount(this.expression.getValue(context)) : this.constant;
	}

	private double amount(@Nullable Object value) {
		double amount;
		if (value instanceof Number number) {
			amount = number.doubleValue();
		}
		else {
			Assert.notNull(value, "the result is null");
			amount = this.literal.applyAsDouble(value.toString());
		}
		Assert.isTrue(amount >= 0 && Double.isFinite(amount), () -> "the result must be 0 or more, but is " + value);
		return amount;
	}

}
