package io.github.backpressure.autoconfigure;

import java.util.List;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import io.github.backpressure.resource.ResourceSampler;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.util.ClassUtils;

/** Once all singletons exist, connects the plug-ins and runs the remaining checks. */
record StartupCheck(BackpressureConfiguration configuration, QueueRegistry queues, ResourceSampler sampler,
		LateBeans lateBeans, ChannelFactory channels,
		ConfigurableListableBeanFactory beanFactory) implements SmartInitializingSingleton {

	static final String KAFKA_REGISTRY = "org.springframework.kafka.config.KafkaListenerEndpointRegistry";

	private static final Log logger = LogFactory.getLog(StartupCheck.class);

	@Override
	public void afterSingletonsInstantiated() {
		List<ConfiguredProperty> unknown = this.configuration.binder().unknown();
		if (!unknown.isEmpty()) {
			// Only a warning: Kubernetes adds variables for a service named backpressure.
			logger.warn("Ignoring environment variables that are not known settings: " + unknown);
		}
		this.channels.checkAllBuilt();
		if (this.lateBeans.connect() && !this.queues.all().isEmpty()) {
			// Starting waits for the monitors' first answers, which name their resources.
			this.sampler.stop();
			this.sampler.start();
		}
		this.configuration.executors().keySet().forEach(this::checkCreated);
		this.queues.all().forEach(this::checkThresholds);
		this.configuration.properties().readiness().queues().forEach(this::checkReadinessQueue);
		checkOneAsyncConfigurer();
		checkKafkaIsPresent();
	}

	private void checkCreated(String executor) {
		if (this.queues.find(executor).isEmpty()) {
			throw new InvalidConfigurationException(
					"Executor '" + executor + "' was not declared when the application was processed ahead of time.",
					"Declare it in configuration that the build can see.");
		}
	}

	private void checkThresholds(ManagedQueue queue) {
		queue.settings().thresholds().forEach((resource, load) -> {
			String reported = this.configuration.resource(queue.name(), resource, this.sampler);
			if (!reported.equals(resource)) {
				queue.reconfigure((settings) -> settings.noThreshold(resource).threshold(reported, load));
			}
		});
	}

	private void checkReadinessQueue(String name) {
		if (this.queues.find(name).isEmpty()) {
			this.configuration.reportMissing(this.queues.unknown(name, this.configuration.binder(), "readiness.queues"),
					null);
		}
	}

	private void checkKafkaIsPresent() {
		if (!this.configuration.properties().kafka().listeners().isEmpty()
				&& !ClassUtils.isPresent(KAFKA_REGISTRY, this.beanFactory.getBeanClassLoader())) {
			throw this.configuration.binder()
				.invalid("needs org.springframework.kafka:spring-kafka on the class path", "kafka.listeners");
		}
	}

	private void checkOneAsyncConfigurer() {
		String[] names = this.beanFactory.getBeanNamesForType(AsyncConfigurer.class, true, false);
		if (this.configuration.defaultExecutor() != null && names.length > 1) {
			throw this.configuration.binder()
				.invalid("wraps the application's AsyncConfigurer, but there are several (%s); keep one"
					.formatted(String.join(", ", names)), "default-executor");
		}
	}

}
