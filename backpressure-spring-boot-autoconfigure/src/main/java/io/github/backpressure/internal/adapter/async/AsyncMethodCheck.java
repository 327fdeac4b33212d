package io.github.backpressure.internal.adapter.async;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.StringValueResolver;

/**
 * Stops start-up for an {@code @Async} method that would fail at its first call. Lazy
 * beans are judged by their declared type, and are not created.
 */
public record AsyncMethodCheck(ConfigurableListableBeanFactory beanFactory) implements SmartInitializingSingleton {

	private static final Log logger = LogFactory.getLog(AsyncMethodCheck.class);

	@Override
	public void afterSingletonsInstantiated() {
		if (!this.beanFactory.containsLocalBean(TaskManagementConfigUtils.ASYNC_ANNOTATION_PROCESSOR_BEAN_NAME)) {
			return;
		}
		StringValueResolver placeholders = new EmbeddedValueResolver(this.beanFactory);
		for (String name : this.beanFactory.getBeanNamesForType(Object.class, true, false)) {
			for (AsyncMethod method : inspect(this.beanFactory, name, AsyncMethod::findAll)) {
				checkExecutor(method, method.qualifier(this.beanFactory));
				method.describer(placeholders);
			}
		}
	}

	/** Returns the methods that a finder sees on a bean that is lazy or has a proxy. */
	static List<AsyncMethod> inspect(ConfigurableListableBeanFactory beanFactory, String beanName,
			Function<Class<?>, List<AsyncMethod>> finder) {
		try {
			Class<?> type = candidate(beanFactory, beanName);
			return (type != null) ? finder.apply(type) : List.of();
		}
		catch (BeansException | IllegalStateException | LinkageError ex) {
			// A lazy bean may refer to classes that are absent, and never be used.
			logger.debug("Could not look at the methods of bean '" + beanName + "'", ex);
			return List.of();
		}
	}

	private static @Nullable Class<?> candidate(ConfigurableListableBeanFactory beanFactory, String beanName) {
		Object singleton = beanFactory.getSingleton(beanName);
		if (singleton == null) {
			return beanFactory.getType(beanName, false);
		}
		return AopUtils.isAopProxy(singleton) ? AopProxyUtils.ultimateTargetClass(singleton) : null;
	}

	private void checkExecutor(AsyncMethod method, @Nullable String qualifier) {
		if (qualifier == null || qualifier.isEmpty() || isExecutor(qualifier)) {
			return;
		}
		List<String> executors = List
			.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(this.beanFactory, Executor.class));
		if (executors.stream()
			.noneMatch(
					(name) -> BeanFactoryAnnotationUtils.isQualifierMatch(qualifier::equals, name, this.beanFactory))) {
			throw new InvalidConfigurationException(
					"%s is annotated @Async(\"%s\"), but no executor has that name.".formatted(method.kind(),
							qualifier),
					"Declare 'backpressure.executors.%s', or name one of: %s.".formatted(qualifier,
							String.join(", ", executors)));
		}
	}

	private boolean isExecutor(String name) {
		return this.beanFactory.containsBean(name) && this.beanFactory.isTypeMatch(name, Executor.class);
	}

}
