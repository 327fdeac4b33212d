package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

import io.github.backpressure.async.Queued;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.invocation.AsyncCall;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;

/**
 * Runs {@link Queued} methods in their executors, ahead of all other advice, and stops
 * start-up for one that cannot work.
 */
@SuppressWarnings("serial")
public final class QueuedPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor
		implements SmartInitializingSingleton {

	private static final AnnotationMatchingPointcut QUEUED = new AnnotationMatchingPointcut(null, Queued.class, true);

	private static final Advisor INNERMOST = new DefaultPointcutAdvisor(QUEUED,
			(MethodInterceptor) QueuedPostProcessor::failIfStopped);

	private final Map<MethodClassKey, Route> routes = new ConcurrentHashMap<>();

	private final ConfigurableListableBeanFactory beans;

	private final Set<String> declared;

	private final Function<String, Optional<BackpressureExecutor>> executors;

	/**
	 * Creates a post-processor.
	 * @param declared the names of the declared executors
	 * @param executors finds an executor by name, no sooner than it is needed
	 */
	public QueuedPostProcessor(ConfigurableListableBeanFactory beanFactory, Set<String> declared,
			Function<String, Optional<BackpressureExecutor>> executors) {
		this.beans = beanFactory;
		this.declared = declared;
		this.executors = executors;
		this.advisor = new DefaultPointcutAdvisor(QUEUED, (MethodInterceptor) this::invoke);
		setBeforeExistingAdvisors(true);
		// Ahead of those that find listener methods, which must be given the proxy.
		setOrder(LOWEST_PRECEDENCE - 1);
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		Object result = super.postProcessAfterInitialization(bean, beanName);
		if (result instanceof Advised proxy && proxy.indexOf(Objects.requireNonNull(this.advisor)) >= 0
				&& proxy.indexOf(INNERMOST) < 0) {
			proxy.addAdvisor(INNERMOST);
		}
		return result;
	}

	/**
	 * Runs inside all other advice. A transaction that the method has joined is the
	 * caller's, and only an unchecked exception marks it for rollback.
	 */
	private static @Nullable Object failIfStopped(MethodInvocation invocation) throws Throwable {
		try {
			return invocation.proceed();
		}
		finally {
			// The caller is told of the stop, and never of what the method did.
			throwIfStopped();
		}
	}

	private static void throwIfStopped() {
		StoppableTask task = StoppableTask.current();
		if (task != null && task.isStopped()) {
			throw StoppableTask.stopped();
		}
	}

	@Override
	public void afterSingletonsInstantiated() {
		for (String name : this.beans.getBeanNamesForType(Object.class, true, false)) {
			AsyncMethodCheck.inspect(this.beans, name, QueuedPostProcessor::methodsOf).forEach(this::route);
		}
	}

	private static List<AsyncMethod> methodsOf(Class<?> type) {
		return AsyncMethod.findAll(type, (method, owner) -> QUEUED.getMethodMatcher().matches(method, owner));
	}

	private @Nullable Object invoke(MethodInvocation invocation) throws Exception {
		Class<?> type = Objects.requireNonNull(invocation.getThis()).getClass();
		MethodClassKey key = new MethodClassKey(invocation.getMethod(), type);
		Route route = this.routes.get(key);
		if (route == null) {
			// Not under the map's lock, as finding the executor may create beans.
			route = route(methodsOf(type), invocation.getMethod(), type);
			this.routes.put(key, route);
		}
		return route.executor()
			.callQueued(() -> proceed(invocation), route.describer().apply(invocation.getArguments()).profile());
	}

	private static @Nullable Object proceed(MethodInvocation invocation) throws Exception {
		try {
			return invocation.proceed();
		}
		catch (Exception | Error ex) {
			throw ex;
		}
		catch (Throwable ex) {
			throw new UndeclaredThrowableException(ex);
		}
	}

	private Route route(List<AsyncMethod> methods, Method called, Class<?> type) {
		return route(methods.stream()
			.filter((method) -> method.isCalledAs(called, type))
			.findFirst()
			.orElseGet(() -> AsyncMethod.of(type, called)));
	}

	private Route route(AsyncMethod method) {
		Queued queued = Objects
			.requireNonNull(AnnotatedElementUtils.findMergedAnnotation(method.method(), Queued.class));
		String name = Objects.toString(this.beans.resolveEmbeddedValue(queued.value()), "");
		String subject = "%s is annotated @Queued(\"%s\")".formatted(method.kind(), name);
		if ((method.method().getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0) {
			throw new InvalidConfigurationException(subject + ", but a proxy cannot intercept it.",
					"Make it neither private, static nor final, and call it from another bean.");
		}
		if (method.isAsync()) {
			throw new InvalidConfigurationException(subject + ", and is also @Async.",
					"Keep @Queued to run it on the caller's thread, or @Async to run it on a worker.");
		}
		BackpressureExecutor executor = this.executors.apply(name)
			.orElseThrow(() -> new InvalidConfigurationException(subject + ", but no executor has that name.",
					"Declare 'backpressure.executors.%s', or name one of %s.".formatted(name, this.declared)));
		return new Route(executor, method.describer(new EmbeddedValueResolver(this.beans)));
	}

	private record Route(BackpressureExecutor executor, Function<@Nullable Object[], AsyncCall> describer) {
	}

}
