package io.github.backpressure.internal.async;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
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
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.StringValueResolver;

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
	 * @param defaultExecutor the executor for a bare {@code @Async}, or null to leave it
	 */
	public AsyncMethodPostProcessor(ConfigurableListableBeanFactory beanFactory, @Nullable String defaultExecutor) {
		this.beanFactory = beanFactory;
		this.placeholders = new EmbeddedValueResolver(beanFactory);
		this.bareAsync = new BareAsyncConfigurer(beanFactory, defaultExecutor);
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		if (bean instanceof AsyncExecutionAspectSupport aspect) {
			this.bareAsync.applyTo(aspect);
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

	private void surround(Advised proxy, AsyncAnnotationAdvisor async) {
		Class<?> type = proxy.getTargetClass();
		if (type == null || proxy.isFrozen()) {
			return;
		}
		for (Advisors advisors : this.advisorsByClass.computeIfAbsent(type, (key) -> advisors(key, async))) {
			if (proxy.indexOf(advisors.before()) < 0) {
				proxy.addAdvisor(proxy.indexOf(async), advisors.before());
				if (advisors.after() != null) {
					proxy.addAdvisor(proxy.indexOf(async) + 1, advisors.after());
				}
			}
		}
	}

	private List<Advisors> advisors(Class<?> type, AsyncAnnotationAdvisor async) {
		return AsyncMethod.findAll(type, async.getPointcut())
			.stream()
			.filter(this::mayRunOnBackpressureExecutor)
			.map(this::advisors)
			.toList();
	}

	private Advisors advisors(AsyncMethod method) {
		Function<@Nullable Object[], AsyncCall> describer = method.describer(this.placeholders);
		return new Advisors(
				advisor(method, (invocation) -> describer.apply(invocation.getArguments()).submit(invocation)),
				method.returnsVoid() ? advisor(method, AsyncMethodPostProcessor::reportFailure) : null);
	}

	private boolean mayRunOnBackpressureExecutor(AsyncMethod method) {
		String qualifier = method.qualifier(this.placeholders);
		return qualifier.isEmpty() ? this.bareAsync.mayChooseBackpressureExecutor()
				: BareAsyncConfigurer.isBackpressureExecutor(this.beanFactory, qualifier);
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
				return AopUtils.getMostSpecificMethod(candidate, method.type()).equals(method.method());
			}

		};
	}

	private record Advisors(Advisor before, @Nullable Advisor after) {
	}

}
