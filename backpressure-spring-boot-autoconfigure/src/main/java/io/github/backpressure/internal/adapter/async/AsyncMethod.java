package io.github.backpressure.internal.adapter.async;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.github.backpressure.async.TaskKey;
import io.github.backpressure.async.TaskLoad;
import io.github.backpressure.async.TaskPriority;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.invocation.AsyncCall;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.MethodMatcher;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringValueResolver;

/**
 * An {@code @Async} or {@code @Queued} method of a bean class.
 *
 * @param type the class of the bean
 * @param method the most specific method
 * @param kind the name under which its cost is learned
 */
record AsyncMethod(Class<?> type, Method method, String kind) {

	private static final MethodMatcher ASYNC = new AsyncAnnotationAdvisor().getPointcut().getMethodMatcher();

	/** Returns the methods of a class that have Spring's own async annotations. */
	static List<AsyncMethod> findAll(Class<?> beanClass) {
		return findAll(beanClass, ASYNC);
	}

	/** Returns the methods of a class that an async pointcut selects. */
	static List<AsyncMethod> findAll(Class<?> beanClass, MethodMatcher matcher) {
		return findAll(beanClass, (method, type) -> !Modifier.isPrivate(method.getModifiers())
				&& !Modifier.isStatic(method.getModifiers()) && matcher.matches(method, type));
	}

	/** Returns the methods of a class that pass a test, which is also given the class. */
	static List<AsyncMethod> findAll(Class<?> beanClass, BiPredicate<Method, Class<?>> test) {
		if (Proxy.isProxyClass(beanClass)) {
			// A Spring Data repository or an HTTP client has no class but its interface.
			return Arrays.stream(beanClass.getInterfaces()).flatMap((type) -> findAll(type, test).stream()).toList();
		}
		Class<?> type = ClassUtils.getUserClass(beanClass);
		ReflectionUtils.MethodFilter filter = (method) -> test.test(method, type);
		Set<Method> methods = MethodIntrospector.selectMethods(type, filter);
		return methods.stream()
			.map((method) -> new AsyncMethod(type, method, type.getName() + "#" + shortestName(method, methods)))
			.toList();
	}

	/** Returns a woven method, which may also be private or static. */
	static AsyncMethod of(Class<?> type, Method method) {
		return findAll(type).stream()
			.filter((candidate) -> candidate.method().equals(method))
			.findFirst()
			.orElseGet(() -> new AsyncMethod(type, method, type.getName() + "#" + method.getName()));
	}

	private static String shortestName(Method method, Set<Method> methods) {
		List<Function<Method, String>> namings = List.of(Method::getName,
				(candidate) -> signature(candidate, Class::getSimpleName));
		for (Function<Method, String> naming : namings) {
			String name = naming.apply(method);
			if (methods.stream().map(naming).filter(name::equals).count() == 1) {
				return name;
			}
		}
		return signature(method, Class::getTypeName);
	}

	private static String signature(Method method, Function<Class<?>, String> typeName) {
		return Arrays.stream(method.getParameterTypes())
			.map(typeName)
			.collect(Collectors.joining(",", method.getName() + "(", ")"));
	}

	/**
	 * Returns the executor that the method names: "" for a bare annotation, and null for
	 * an expression, whose beans may not exist before the first call.
	 */
	@Nullable String qualifier(ConfigurableBeanFactory beanFactory) {
		Async async = find(Async.class, this.method.getDeclaringClass());
		String qualifier = (async != null) ? Objects.toString(beanFactory.resolveEmbeddedValue(async.value()), "") : "";
		return qualifier.contains("#{") ? null : qualifier;
	}

	boolean isAsync() {
		return ASYNC.matches(this.method, this.type);
	}

	/** Returns whether a call on a proxy of the given class leads to this method. */
	boolean isCalledAs(Method called, Class<?> targetClass) {
		return AopUtils.getMostSpecificMethod(called, targetClass)
			.equals(AopUtils.getMostSpecificMethod(this.method, targetClass));
	}

	boolean returnsVoid() {
		return !Future.class.isAssignableFrom(this.method.getReturnType());
	}

	/**
	 * Returns what describes a call to the executor, given its arguments.
	 * @throws InvalidConfigurationException if the declared load or key is invalid
	 */
	Function<@Nullable Object[], AsyncCall> describer(StringValueResolver placeholders) {
		TaskPriority declaredPriority = find(TaskPriority.class, this.type);
		TaskLoad declaredLoad = find(TaskLoad.class, this.type);
		TaskKey declaredKey = find(TaskKey.class, this.type);
		int priority = (declaredPriority != null) ? declaredPriority.value() : 0;
		DeclaredLoad load = (declaredLoad != null)
				? new DeclaredLoad(declaredLoad, this.method, this.kind, placeholders) : null;
		DeclaredKey key = (declaredKey != null) ? new DeclaredKey(declaredKey, this.method, this.kind) : null;
		boolean returnsVoid = returnsVoid();
		Function<@Nullable Object[], AsyncCall> describer = (arguments) -> {
			TaskProfile profile = new TaskProfile(this.kind, priority, (load != null) ? load.of(arguments) : null);
			return new AsyncCall((key != null) ? profile.withKey(key.of(arguments)) : profile, returnsVoid);
		};
		if (key != null || (load != null && !load.isConstant())) {
			return describer;
		}
		AsyncCall constant = describer.apply(new Object[0]);
		return (arguments) -> constant;
	}

	private <A extends Annotation> @Nullable A find(Class<A> annotationType, Class<?> fallback) {
		A annotation = AnnotatedElementUtils.findMergedAnnotation(this.method, annotationType);
		return (annotation != null) ? annotation : AnnotatedElementUtils.findMergedAnnotation(fallback, annotationType);
	}

}
