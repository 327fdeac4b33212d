package io.github.backpressure.autoconfigure;

import java.util.Set;

import io.github.backpressure.internal.adapter.async.AsyncMethodCheck;
import io.github.backpressure.internal.adapter.async.AsyncMethodPostProcessor;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.config.TaskManagementConfigUtils;

/** Support for {@code @Async}, present only when an executor is declared. */
@Configuration(proxyBeanMethods = false)
@Conditional(AsyncConfiguration.OnExecutorsCondition.class)
class AsyncConfiguration {

	@Bean
	static AsyncMethodPostProcessor backpressureAsyncMethodPostProcessor(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		BackpressureConfiguration configuration = EarlyConfiguration.of(beanFactory, environment);
		return new AsyncMethodPostProcessor(beanFactory, configuration.executors().keySet(),
				configuration.defaultExecutor());
	}

	@Bean
	static ExecutorNameResolver.Installer backpressureExecutorNameResolver(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		return new ExecutorNameResolver.Installer(EarlyConfiguration.of(beanFactory, environment).executors().keySet());
	}

	@Bean
	AsyncMethodCheck backpressureAsyncMethodCheck(ConfigurableListableBeanFactory beanFactory) {
		return new AsyncMethodCheck(beanFactory);
	}

	/** Class-based proxies are Boot's default; with others, injection by class fails. */
	@Configuration(proxyBeanMethods = false)
	@Conditional(OnEnableAsyncCondition.class)
	@ConditionalOnMissingBean(name = { TaskManagementConfigUtils.ASYNC_ANNOTATION_PROCESSOR_BEAN_NAME,
			TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME }, search = SearchStrategy.CURRENT)
	@ConditionalOnBooleanProperty(name = "spring.aop.proxy-target-class", matchIfMissing = true)
	@EnableAsync(proxyTargetClass = true)
	static class ClassProxies {

	}

	@Configuration(proxyBeanMethods = false)
	@Conditional(OnEnableAsyncCondition.class)
	@ConditionalOnMissingBean(name = { TaskManagementConfigUtils.ASYNC_ANNOTATION_PROCESSOR_BEAN_NAME,
			TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME }, search = SearchStrategy.CURRENT)
	@ConditionalOnBooleanProperty(name = "spring.aop.proxy-target-class", havingValue = false)
	@EnableAsync
	static class InterfaceProxies {

	}

	static class OnExecutorsCondition extends SpringBootCondition {

		@Override
		public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
			Set<String> names = EarlyConfiguration.of(context).executors().keySet();
			return new ConditionOutcome(!names.isEmpty(), "backpressure.executors declares " + names);
		}

	}

	static class OnEnableAsyncCondition extends SpringBootCondition {

		@Override
		public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
			boolean enabled = EarlyConfiguration.of(context).properties().enableAsync();
			return new ConditionOutcome(enabled, "backpressure.enable-async is " + enabled);
		}

	}

}
