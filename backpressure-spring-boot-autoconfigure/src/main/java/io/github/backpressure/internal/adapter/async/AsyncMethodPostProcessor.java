package io.github.backpressure.internal.adapter.async;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.internal.invocation.AsyncCall;
import io.github.backpressure.internal.invocation.HandledFailures;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.aop.interceptor.SimpleAsyncUncaughtExceptionHandler;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.StringValueResolver;
import org.springframework.util.function.SingletonSupplier;

/**
 * Puts advisors around Spring's async advisor that tell a
 * {@link BackpressureTaskExecutor} which method a task is, and whether it failed.
 * <p>
 * Spring puts its advisor first whatever the order, so this post-processor is not
 * {@code Ordered}: it runs afterwards. Each method gets advisors of its own, which the
 * proxy resolves once, so that a call looks nothing up.
 */
public final class AsyncMethodPostProcessor implements BeanPostProcessor {

	private final Map<Class<?>, List<Advisors>> advisorsByClass = new ConcurrentHashMap<>();

	private final ConfigurableListableBeanFactory beanFactory;

	private final StringValueResolver placeholders;

	private final BareAsyncConfigurer bareAsync;

	/**
	 * Creates a post-processor.
	 * @param executors the names of the declared executors
	 * @param defaultExecutor the executor for a bare {@code @Async}, or null to leave it
	 */
	public AsyncMethodPostProcessor(ConfigurableListableBeanFactory beanFactory, Set<String> executors,
			@Nullable String defaultExecutor) {
		this.beanFactory = beanFactory;
		this.placeholders = new EmbeddedValueResolver(beanFactory);
		this.bareAsync = new BareAsyncConfigurer(beanFactory, executors, defaultExecutor);
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		if (bean instanceof AsyncExecutionAspectSupport aspect) {
			this.bareAsync.applyTo(aspect);
			reportFailures(aspect);
		}
		for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
			Advisor[] advisors = proxy.getAdvisors();
			for (int i = advisors.length - 1; i >= 0; i--) {
				if (advisors[i] instanceof AsyncAnnotationAdvisor async) {
					this.bareAsync.applyTo((AsyncExecutionAspectSupport) async.getAdvice());
					surround(proxy, async);
				}
			}
		}
		return bean;
	}

	/** AspectJ mode has no proxy, so a failure is seen on its way to the handler. */
	private void reportFailures(AsyncExecutionAspectSupport aspect) {
		SingletonSupplier<AsyncUncaughtExceptionHandler> handler = new SingletonSupplier<>(
				this.bareAsync::getAsyncUncaughtExceptionHandler, SimpleAsyncUncaughtExceptionHandler::new);
		aspect.setExceptionHandler((failure, method, arguments) -> {
			HandledFailures.report(failure);
			handler.obtain().handleUncaughtException(failure, method, arguments);
		});
	}

	private void surround(Advised proxy, AsyncAnnotationAdvisor async) {
		Class<?> type = proxy.getTargetClass();
		if (type == null || proxy.isFrozen()) {
			return;
		}
		List<Advisors> methods = this.advisorsByClass.computeIfAbsent(type, (key) -> advisors(key, async));
		for (Advisors advisors : methods) {
			if (proxy.indexOf(advisors.before()) < 0) {
				proxy.addAdvisor(proxy.indexOf(async), advisors.before());
				if (advisors.after() != null) {
					proxy.addAdvisor(proxy.indexOf(async) + 1, advisors.after());
				}
			}
		}
		if (methods.stream().anyMatch((advisors) -> ListenableFutureInterceptor.isNeededFor(advisors.method()))) {
			proxy.replaceAdvisor(async, new DefaultPointcutAdvisor(async.getPointcut(), new ListenableFutureInterceptor(
					(MethodInterceptor) async.getAdvice(), this.beanFactory, this.bareAsync::getAsyncExecutor)));
		}
	}

	private List<Advisors> advisors(Class<?> type, AsyncAnnotationAdvisor async) {
		return AsyncMethod.findAll(type, async.getPointcut().getMethodMatcher())
			.stream()
			.filter((method) -> method.returnsVoid() || mayRunOnBackpressureExecutor(method))
			.map(this::advisors)
			.toList();
	}

	private Advisors advisors(AsyncMethod method) {
		if (!mayRunOnBackpressureExecutor(method)) {
			// Its executor may hand the task on to one of ours.
			return new Advisors(method.method(), advisor(method, HandledFailures::submit),
					advisor(method, AsyncMethodPostProcessor::reportFailure));
		}
		Function<@Nullable Object[], AsyncCall> describer = method.describer(this.placeholders);
		return new Advisors(method.method(),
				advisor(method, (invocation) -> describer.apply(invocation.getArguments()).submit(invocation)),
				method.returnsVoid() ? advisor(method, AsyncMethodPostProcessor::reportFailure) : null);
	}

	private boolean mayRunOnBackpressureExecutor(AsyncMethod method) {
		String qualifier = method.qualifier(this.beanFactory);
		if (qualifier == null) {
			return true;
		}
		return qualifier.isEmpty() ? this.bareAsync.mayChooseBackpressureExecutor()
				: this.bareAsync.isBackpressureExecutor(qualifier);
	}

	/** Runs between Spring's task and a {@code void} method. */
	private static @Nullable Object reportFailure(MethodInvocation invocation) throws Throwable {
		try {
			return invocation.proceed();
		}
		catch (Throwable ex) {
			HandledFailures.report(ex);
			throw ex;
		}
	}

	private static Advisor advisor(AsyncMethod method, MethodInterceptor interceptor) {
		return new StaticMethodMatcherPointcutAdvisor(interceptor) {

			@Override
			public boolean matches(Method candidate, Class<?> targetClass) {
				return method.isCalledAs(candidate, targetClass);
			}

		};
	}

	private record Advisors(Method method, Advisor before, @Nullable Advisor after) {
	}

}
