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
import org.springframework.expression.common.LiteralExpression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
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
	 * @param variables the type of each argument, by every name that it has
	 */
	static LoadExpression parse(String text, ToDoubleFunction<String> literal, Map<String, Class<?>> variables) {
		if (LITERAL.matcher(text).matches()) {
			return new LoadExpression(new LiteralExpression(text), true, literal);
		}
		SpelExpression parsed = parser.parseRaw(text);
		return new LoadExpression(parsed, !usesArguments(parsed.getAST(), variables), literal);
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

	double evaluate(EvaluationContext context) {
		Object value = this.expression.getValue(context);
		Assert.notNull(value, "the result is null");
		double amount = (value instanceof Number number) ? number.doubleValue()
				: this.literal.applyAsDouble(value.toString());
		Assert.isTrue(amount >= 0 && Double.isFinite(amount), () -> "the result must be 0 or more, but is " + value);
		return amount;
	}

}
