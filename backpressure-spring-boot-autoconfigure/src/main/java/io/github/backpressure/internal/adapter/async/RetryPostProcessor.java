package io.github.backpressure.internal.adapter.async;

import java.util.List;

import io.github.backpressure.internal.checkpoint.StoppableTask;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Ends the retries of a stopped task, by advice around each attempt of a
 * {@code @Retryable} method. It joins the proxy that is there, and makes none. It is not
 * {@code Ordered}, so it runs after the post-processors that make those.
 */
public final class RetryPostProcessor implements BeanPostProcessor {

	private static final List<String> RETRY_ADVICE = List.of("org.springframework.resilience.annotation.Retry",
			"org.springframework.retry.");

	private final MethodInterceptor attempt = RetryPostProcessor::attempt;

	@Override
	public Object postProcessAfterInitialization(Object bean, String beanName) {
		for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
			if (!proxy.isFrozen() && proxy.indexOf(this.attempt) < 0) {
				advise(proxy);
			}
		}
		return bean;
	}

	private void advise(Advised proxy) {
		Advisor[] advisors = proxy.getAdvisors();
		for (int i = advisors.length - 1; i >= 0; i--) {
			if (advisors[i] instanceof PointcutAdvisor retry
					&& RETRY_ADVICE.stream().anyMatch(retry.getAdvice().getClass().getName()::startsWith)) {
				proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(retry.getPointcut(), this.attempt));
			}
		}
	}

	private static @Nullable Object attempt(MethodInvocation invocation) throws Throwable {
		StoppableTask.refuseIfStopped();
		try {
			return invocation.proceed();
		}
		catch (Throwable ex) {
			StoppableTask task = StoppableTask.current();
			if (task != null && task.isStopped()) {
				// The attempt may have used up the interrupt that is to end the back-off.
				Thread.currentThread().interrupt();
			}
			throw ex;
		}
	}

}
