package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.Assert;

/** A method's arguments, as the variables of a SpEL expression. */
final class MethodArguments {

	private static final ParameterNameDiscoverer parameterNames = new DefaultParameterNameDiscoverer();

	/** Shares its accessors, and so their reflection caches, with each call's context. */
	private final StandardEvaluationContext shared = new StandardEvaluationContext();

	/** The type of each argument, by every name that it has. */
	private final Map<String, Class<?>> types = new LinkedHashMap<>();

	private final Method method;

	MethodArguments(Method method) {
		this.method = method;
		String[] names = parameterNames.getParameterNames(method);
		for (int i = 0; i < method.getParameterCount(); i++) {
			for (String name : List.of((names != null) ? names[i] : "p" + i, "p" + i, "a" + i)) {
				this.types.put(name, method.getParameterTypes()[i]);
			}
		}
	}

	EvaluationContext contextOf(@Nullable Object[] values) {
		StandardEvaluationContext context = new MethodBasedEvaluationContext(null, this.method, values, parameterNames);
		this.shared.applyDelegatesTo(context);
		return context;
	}

	/**
	 * Returns whether an expression uses any argument.
	 * @throws IllegalArgumentException if it names one that does not exist
	 */
	boolean areUsedBy(SpelNode node) {
		boolean uses = false;
		if (node instanceof VariableReference && !node.toStringAST().equals("#this")) {
			Assert.isTrue(this.types.containsKey(node.toStringAST().substring(1)),
					() -> node.toStringAST() + " is not an argument; the method has " + this.types.keySet());
			uses = true;
		}
		if (node instanceof CompoundExpression && node.getChild(0) instanceof VariableReference variable) {
			checkMember(this.types.get(variable.toStringAST().substring(1)), node.getChild(1));
		}
		for (int i = 0; i < node.getChildCount(); i++) {
			uses |= areUsedBy(node.getChild(i));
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

}
