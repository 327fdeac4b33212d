package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.RateStore;
import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.internal.adapter.async.AspectJTaskExecutor;
import io.github.backpressure.internal.adapter.async.ContextPropagation;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.config.TaskManagementConfigUtils;
import org.springframework.util.ClassUtils;

/** Creates the executor beans, and keeps each as it was before any wrapper. */
record ExecutorFactory(BackpressureConfiguration configuration, QueueRegistry queues, QueueConfigurer configurer,
		ConfigurableListableBeanFactory beanFactory, Map<String, BackpressureExecutor> created) {

	static final String BEAN_NAME = "backpressureExecutorFactory";

	private static final Log logger = LogFactory.getLog(ExecutorFactory.class);

	BackpressureTaskExecutor create(String name) {
		QueueDefinition definition = this.configuration.executors().get(name);
		if (definition == null) {
			throw new InvalidConfigurationException(
					"Executor '" + name
							+ "' was declared when the application was processed ahead of time, but is not now.",
					"Declare 'backpressure.executors." + name + "', or build the application again.");
		}
		BackpressureExecutor.Builder builder = BackpressureExecutor.builder(name).synchronous(definition.synchronous());
		this.configurer.configure(builder, definition);
		if (definition.sharedRate()) {
			shareRate(name, builder);
		}
		List<TaskDecorator> decorators = decorators(definition);
		if (!decorators.isEmpty()) {
			builder.decorator(new CompositeTaskDecorator(decorators)::decorate);
		}
		this.beanFactory.getBeanProvider(BackpressureExecutorCustomizer.class)
			.orderedStream()
			.forEach((customizer) -> customizer.customize(name, builder));
		BackpressureTaskExecutor executor = this.beanFactory
			.containsLocalBean(TaskManagementConfigUtils.ASYNC_EXECUTION_ASPECT_BEAN_NAME)
					? AspectJTaskExecutor.create(builder, this.beanFactory) : new BackpressureTaskExecutor(builder);
		this.queues.add(executor.queue());
		this.created.put(name, executor);
		logger.info("Executor " + definition);
		return executor;
	}

	/**
	 * Returns a queue that is not registered yet, as when a constructor asks for an
	 * executor before the executor's bean is created.
	 */
	Optional<ManagedQueue> find(String name) {
		if (!this.beanFactory.containsLocalBean(name) || !this.configuration.executors().containsKey(name)) {
			return Optional.ofNullable(this.beanFactory.getParentBeanFactory())
				.map((parent) -> parent.getBeanProvider(QueueRegistry.class).getIfAvailable())
				.flatMap((queues) -> queues.find(name));
		}
		if (!this.beanFactory.isCurrentlyInCreation(name)) {
			Object bean = this.beanFactory.getBean(name);
			if (this.queues.registered(name).isEmpty()) {
				if (!(bean instanceof Executor)) {
					throw nameUsedTwice(name);
				}
				// Properties and code that refer to the queue go on working.
				logger.warn("Another bean has replaced executor '" + name + "', whose queue will stay empty");
				create(name);
			}
		}
		return this.queues.registered(name);
	}

	/** Returns an executor that is declared here or in a parent, or else is a bean. */
	Optional<BackpressureExecutor> executor(String name) {
		if (this.beanFactory.containsLocalBean(name) && this.configuration.executors().containsKey(name)) {
			return find(name).map((queue) -> this.created.get(name));
		}
		if (this.beanFactory.containsBean(name)
				&& this.beanFactory.getBean(name) instanceof BackpressureExecutor bean) {
			return Optional.of(bean);
		}
		return Optional.ofNullable(this.beanFactory.getParentBeanFactory())
			.map((parent) -> parent.getBeanProvider(ExecutorFactory.class).getIfAvailable())
			.flatMap((factory) -> factory.executor(name));
	}

	static InvalidConfigurationException nameUsedTwice(String name) {
		return new InvalidConfigurationException(
				"A name is used twice: 'backpressure.executors.%s' declares a bean, and there already is one named '%s'."
					.formatted(name, name),
				"Rename the executor, or rename or remove the other bean.");
	}

	private void shareRate(String name, BackpressureExecutor.Builder builder) {
		RateStore store = ClassUtils.isPresent("io.github.bucket4j.distributed.proxy.ProxyManager",
				getClass().getClassLoader()) ? Bucket4jRateStore.find(this.beanFactory) : null;
		if (store != null) {
			builder.sharedRate(store);
		}
		else {
			this.configuration.reportMissing(this.configuration.invalid(name, "shared-rate",
					"needs one Bucket4j bean, or a primary one, that is declared as a ProxyManager<String>, <Long> or <byte[]>"),
					null);
		}
	}

	/** The context goes last, and so outermost: the application's decorators see it. */
	private List<TaskDecorator> decorators(QueueDefinition definition) {
		List<TaskDecorator> decorators = new ArrayList<>(
				this.beanFactory.getBeanProvider(TaskDecorator.class).orderedStream().toList());
		if (definition.propagateContext()) {
			if (!ClassUtils.isPresent("io.micrometer.context.ContextSnapshot", this.beanFactory.getBeanClassLoader())) {
				throw this.configuration.invalid(definition.name(), "propagate-context",
						"needs io.micrometer:context-propagation on the class path");
			}
			decorators.add(new ContextPropagation());
		}
		return decorators;
	}

}
