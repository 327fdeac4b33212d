package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.internal.InvalidConfigurationException;
import io.github.backpressure.internal.async.ContextPropagation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.ClassUtils;

/** Creates the executor beans. */
record ExecutorFactory(BackpressureConfiguration configuration, QueueRegistry queues, QueueConfigurer configurer,
		ConfigurableBeanFactory beanFactory) {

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
		BackpressureExecutor.Builder builder = BackpressureExecutor.builder(name);
		this.configurer.configure(builder, definition);
		List<TaskDecorator> decorators = decorators(definition);
		if (!decorators.isEmpty()) {
			builder.decorator(new CompositeTaskDecorator(decorators)::decorate);
		}
		this.beanFactory.getBeanProvider(BackpressureExecutorCustomizer.class)
			.orderedStream()
			.forEach((customizer) -> customizer.customize(name, builder));
		BackpressureTaskExecutor executor = new BackpressureTaskExecutor(builder);
		this.queues.add(executor.queue());
		logger.info("Executor " + definition);
		return executor;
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
