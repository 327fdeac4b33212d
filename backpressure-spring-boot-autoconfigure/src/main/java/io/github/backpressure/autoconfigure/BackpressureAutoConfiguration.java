package io.github.backpressure.autoconfigure;

import java.time.InstantSource;

import io.github.backpressure.actuate.PressureWatch;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.resource.ResourceSampler;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Auto-configuration for the executors under {@code backpressure.executors}. */
@AutoConfiguration(after = TaskExecutionAutoConfiguration.class)
@Conditional(OnEnabledCondition.class)
@Import({ ExecutorRegistrar.class, AsyncConfigurations.Methods.class, AsyncConfigurations.ClassProxies.class,
		AsyncConfigurations.InterfaceProxies.class })
@ImportRuntimeHints(BackpressureRuntimeHints.class)
public final class BackpressureAutoConfiguration {

	@Bean
	BackpressureConfiguration backpressureConfiguration(Environment environment) {
		return new BackpressureConfiguration(environment);
	}

	@Bean
	LateBeans backpressureLateBeans() {
		return new LateBeans();
	}

	@Bean
	ResourceSampler backpressureSampler(BackpressureConfiguration configuration, ListableBeanFactory beanFactory,
			LateBeans lateBeans) {
		return new SamplerFactory(beanFactory, lateBeans).create(configuration);
	}

	@Bean
	PlugIns backpressurePlugIns(ListableBeanFactory beanFactory, LateBeans lateBeans) {
		return new PlugIns(beanFactory, lateBeans);
	}

	@Bean
	Admission backpressureAdmission(PlugIns plugIns, ResourceSampler sampler) {
		return plugIns.admission(sampler);
	}

	/** Depends on the lifecycle, so that even a start-up that fails shuts queues down. */
	@Bean
	QueueRegistry backpressureQueues(ResourceSampler sampler, QueueLifecycle lifecycle) {
		QueueRegistry queues = new QueueRegistry(sampler);
		queues.subscribe(lifecycle::add);
		return queues;
	}

	@Bean(ExecutorFactory.BEAN_NAME)
	ExecutorFactory backpressureExecutorFactory(BackpressureConfiguration configuration, QueueRegistry queues,
			Admission admission, PlugIns plugIns, ConfigurableBeanFactory beanFactory) {
		return new ExecutorFactory(configuration, queues, admission, plugIns, beanFactory);
	}

	@Bean
	@Lazy(false)
	QueueLifecycle backpressureLifecycle(ResourceSampler sampler, ConfigurableApplicationContext context) {
		return new QueueLifecycle(sampler, context);
	}

	@Bean
	StartupCheck backpressureStartupCheck(BackpressureConfiguration configuration, QueueRegistry queues,
			ResourceSampler sampler, LateBeans lateBeans, ListableBeanFactory beanFactory) {
		return new StartupCheck(configuration, queues, sampler, lateBeans, beanFactory);
	}

	@Bean
	PressureWatch backpressurePressureWatch(QueueRegistry queues) {
		PressureWatch watch = new PressureWatch(InstantSource.system());
		queues.subscribe(watch::watch);
		return watch;
	}

}
