package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

import io.github.backpressure.async.TaskLoad;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import io.github.backpressure.internal.support.Loads;
import org.jspecify.annotations.Nullable;

import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.common.LiteralExpression;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.Assert;
import org.springframework.util.StringValueResolver;
import org.springframework.util.unit.DataSize;

/** A method's {@link TaskLoad}, parsed and checked. */
final class DeclaredLoad {

	private static final Pattern LITERAL = Pattern.compile("[\\d.,]+ ?(%|\\p{Alpha}*)");

	/** The parts that depend on the arguments. */
	private final List<Part> expressions = new ArrayList<>();

	private final MethodArguments arguments;

	private final String kind;

	private final StringValueResolver placeholders;

	private Load constants = Load.NONE;

	DeclaredLoad(TaskLoad annotation, Method method, String kind, StringValueResolver placeholders) {
		this.arguments = new MethodArguments(method);
		this.kind = kind;
		this.placeholders = placeholders;
		if (!annotation.cpu().isEmpty()) {
			add("cpu", annotation.cpu(), DeclaredLoad::cores, Load::withCores);
		}
		if (!annotation.heap().isEmpty()) {
			add("heap", annotation.heap(), (text) -> DataSize.parse(text).toBytes(),
					(load, bytes) -> load.withHeapBytes(bytes.longValue()));
		}
		for (TaskLoad.Resource resource : annotation.resources()) {
			add(resource.name(), resource.load(), Loads::parse, (load, part) -> load.with(resource.name(), part));
		}
	}

	private static double cores(String text) {
		return text.endsWith("%") ? Loads.parse(text) : Double.parseDouble(text);
	}

	private void add(String resource, String text, ToDoubleFunction<String> literal,
			BiFunction<Load, Double, Load> setter) {
		String description = "The @TaskLoad of %s gives '%s' for %s".formatted(this.kind, text, resource);
		try {
			String value = Objects.toString(this.placeholders.resolveStringValue(text), "").strip();
			Expression amount = LITERAL.matcher(value).matches() ? new LiteralExpression(value)
					: new SpelExpressionParser().parseRaw(value);
			Part part = new Part(description, amount, literal, setter);
			if (amount instanceof SpelExpression spel && this.arguments.areUsedBy(spel.getAST())) {
				this.expressions.add(part);
				this.constants = setter.apply(this.constants, 0.0);
			}
			else {
				this.constants = part.addTo(this.constants, new StandardEvaluationContext());
			}
		}
		catch (RuntimeException ex) {
			throw new InvalidConfigurationException(description + ": " + ex.getMessage(),
					"Write a literal (cpu = \"0.5\", heap = \"64MB\", load = \"5%\"), or an expression over "
							+ "the method's arguments (heap = \"#upload.size * 4\").");
		}
	}

	boolean isConstant() {
		return this.expressions.isEmpty();
	}

	/** Returns the load of a call with the given arguments. */
	Load of(@Nullable Object[] arguments) {
		if (isConstant()) {
			return this.constants;
		}
		EvaluationContext context = this.arguments.contextOf(arguments);
		Load load = this.constants;
		for (Part part : this.expressions) {
			try {
				load = part.addTo(load, context);
			}
			catch (RuntimeException ex) {
				throw new IllegalArgumentException(part.description() + ": " + ex.getMessage(), ex);
			}
		}
		return load;
	}

	/** One value of the annotation. {@code literal} parses a number with its unit. */
	private record Part(String description, Expression amount, ToDoubleFunction<String> literal,
			BiFunction<Load, Double, Load> setter) {

		Load addTo(Load load, EvaluationContext context) {
			Object value = this.amount.getValue(context);
			Assert.notNull(value, "the result is null");
			double amount = (value instanceof Number number) ? number.doubleValue()
					: this.literal.applyAsDouble(value.toString());
			Assert.isTrue(amount >= 0 && Double.isFinite(amount),
					() -> "the result must be 0 or more, but is " + value);
			return this.setter.apply(load, amount);
		}

	}

}
