package io.github.backpressure.autoconfigure;

import java.util.List;
import java.util.Set;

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
		this.channels.checkAllBuilt(this.beanFactory);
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
					"Executor '" + executor + "' is declared, but has no bean: another bean has replaced it, "
							+ "or it was not declared when the application was processed ahead of time.",
					"Give it a name of its own, and declare it in configuration that the build can see.");
		}
	}

	private void checkThresholds(ManagedQueue queue) {
		Set<String> reported = this.sampler.resources();
		queue.settings().thresholds().forEach((resource, load) -> {
			if (!reported.contains(resource)) {
				// An environment variable cannot spell load-average.
				PropertyKey.find(resource, reported)
					.ifPresentOrElse(
							(meant) -> queue
								.reconfigure((settings) -> settings.noThreshold(resource).threshold(meant, load)),
							() -> unreported(queue, resource, reported));
			}
		});
	}

	private void unreported(ManagedQueue queue, String resource, Set<String> reported) {
		InvalidConfigurationException failure = this.configuration.invalid(queue.name(), "thresholds." + resource,
				"names a resource that no monitor reports; use one of %s, or add a ResourceMonitor bean or an entry under 'backpressure.monitors'"
					.formatted(String.join(", ", reported)));
		if (!this.sampler.hasSilentMonitors()) {
			throw failure;
		}
		logger.warn(failure.getMessage() + " Starting anyway, as a monitor that has not answered yet may report it.");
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
