package io.github.backpressure.autoconfigure;

import java.util.List;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.internal.InvalidConfigurationException;
import io.github.backpressure.resource.ResourceSampler;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.scheduling.annotation.AsyncConfigurer;

/**
 * Connects the plug-ins once all singletons exist, and runs the checks that need them.
 */
record StartupCheck(BackpressureConfiguration configuration, Queues queues, ResourceSampler sampler,
		LateBeans lateBeans, ChannelFactory channels,
		ListableBeanFactory beanFactory) implements SmartInitializingSingleton {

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
		checkOneAsyncConfigurer();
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
			String reported = new ThresholdNames(this.configuration, this.sampler).resolve(queue.name(), resource);
			if (!reported.equals(resource)) {
				queue.reconfigure((settings) -> settings.noThreshold(resource).threshold(reported, load));
			}
		});
	}

	private void checkOneAsyncConfigurer() {
		String[] names = this.beanFactory.getBeanNamesForType(AsyncConfigurer.class, true, false);
		if (this.configuration.defaultExecutor() != null && names.length > 1) {
			throw this.configuration.binder()
				.invalid("wraps the application's AsyncConfigurer, but there are several (%s); keep one"
					.formatted(String.join(", ", names)), BackpressureProperties.PREFIX + ".default-executor");
		}
	}

}
