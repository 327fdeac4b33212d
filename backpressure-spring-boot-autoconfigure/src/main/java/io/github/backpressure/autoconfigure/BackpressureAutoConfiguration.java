package io.github.backpressure.autoconfigure;

import java.time.InstantSource;
import java.util.concurrent.ConcurrentHashMap;

import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.internal.adapter.async.QueuedPostProcessor;
import io.github.backpressure.internal.adapter.pressure.PressureEvents;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.backpressure.resource.ResourceSampler;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Auto-configuration for executors and channels. */
@AutoConfiguration(after = TaskExecutionAutoConfiguration.class)
@Conditional(OnEnabledCondition.class)
@Import({ BackpressureConfiguration.class, LateBeans.class, PlugIns.class, QueueConfigurer.class, ChannelFactory.class,
		ExecutorRegistrar.class, AsyncConfiguration.class })
@ImportRuntimeHints(BackpressureRuntimeHints.class)
public final class BackpressureAutoConfiguration {

	@Bean
	BackpressureProperties backpressureProperties(BackpressureConfiguration configuration) {
		return configuration.properties();
	}

	@Bean
	@ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
	ResourceSampler backpressureSampler(BackpressureConfiguration configuration, ListableBeanFactory beanFactory,
			LateBeans lateBeans) {
		return new SamplerFactory(beanFactory, lateBeans).create(configuration);
	}

	@Bean
	@ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
	Admission backpressureAdmission(PlugIns plugIns, ResourceSampler sampler) {
		return plugIns.admission(sampler);
	}

	/** Depends on the lifecycle, so that even a start-up that fails shuts queues down. */
	@Bean
	QueueRegistry backpressureQueues(ResourceSampler sampler, QueueLifecycle lifecycle, BeanFactory beanFactory) {
		QueueRegistry queues = new QueueRegistry(sampler,
				(name) -> beanFactory.getBean(ExecutorFactory.BEAN_NAME, ExecutorFactory.class).find(name));
		queues.subscribe(lifecycle::add);
		return queues;
	}

	@Bean(ExecutorFactory.BEAN_NAME)
	ExecutorFactory backpressureExecutorFactory(BackpressureConfiguration configuration, QueueRegistry queues,
			QueueConfigurer configurer, ConfigurableListableBeanFactory beanFactory) {
		return new ExecutorFactory(configuration, queues, configurer, beanFactory, new ConcurrentHashMap<>());
	}

	/** Present without any executor too, so that the annotation is never ignored. */
	@Bean
	static QueuedPostProcessor backpressureQueuedPostProcessor(ConfigurableListableBeanFactory beanFactory,
			Environment environment) {
		QueuedPostProcessor processor = new QueuedPostProcessor(beanFactory,
				EarlyConfiguration.of(beanFactory, environment).executors().keySet(),
				(name) -> beanFactory.getBean(ExecutorFactory.BEAN_NAME, ExecutorFactory.class).executor(name));
		processor.setProxyTargetClass(environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
		return processor;
	}

	@Bean
	@ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
	Channels backpressureChannels(ChannelFactory factory) {
		return new Channels(factory::configure, factory::register);
	}

	/** A channel's meters exist from the start, and properties can name it. */
	@Bean
	static LazyInitializationExcludeFilter backpressureEagerChannels() {
		return LazyInitializationExcludeFilter.forBeanTypes(Channel.class);
	}

	@Bean
	@Lazy(false)
	QueueLifecycle backpressureLifecycle(ResourceSampler sampler, Admission admission,
			BackpressureConfiguration configuration, ConfigurableApplicationContext context) {
		return new QueueLifecycle(sampler, admission, configuration.learningFile(), context);
	}

	@Bean
	StartupCheck backpressureStartupCheck(BackpressureConfiguration configuration, QueueRegistry queues,
			ResourceSampler sampler, LateBeans lateBeans, ChannelFactory channels,
			ConfigurableListableBeanFactory beanFactory) {
		return new StartupCheck(configuration, queues, sampler, lateBeans, channels, beanFactory);
	}

	@Bean
	@ConditionalOnClass(name = SettingsRefresher.EVENT)
	SettingsRefresher backpressureSettingsRefresher(BackpressureConfiguration configuration, Environment environment,
			QueueRegistry queues, ResourceSampler sampler, ChannelFactory channels) {
		return new SettingsRefresher(configuration, environment, queues, sampler, channels);
	}

	@Bean
	PressureEvents backpressurePressureEvents(ApplicationEventPublisher publisher) {
		return new PressureEvents(publisher);
	}

	@Bean
	@Lazy(false)
	PressureWatch backpressurePressureWatch(QueueRegistry queues, BackpressureConfiguration configuration,
			PressureEvents events) {
		PressureWatch watch = new PressureWatch(InstantSource.system(), configuration.watermarks(), events::add);
		queues.subscribe(watch::watch);
		return watch;
	}

}
