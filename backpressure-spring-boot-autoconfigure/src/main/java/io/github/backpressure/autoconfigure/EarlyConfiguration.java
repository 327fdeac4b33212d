package io.github.backpressure.autoconfigure;

import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.github.backpressure.QueueSettings;

import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;

/**
 * The configuration as it is while beans are being defined, bound once for all who ask.
 * Beans bind it again, since a post-processor may change the environment in between.
 *
 * @param configuration what was bound
 */
record EarlyConfiguration(BackpressureConfiguration configuration) {

	private static final String NAME = EarlyConfiguration.class.getName();

	static BackpressureConfiguration of(ConditionContext context) {
		return of(Objects.requireNonNull(context.getBeanFactory()), context.getEnvironment());
	}

	static BackpressureConfiguration of(ConfigurableBeanFactory beanFactory, Environment environment) {
		if (beanFactory.getSingleton(NAME) instanceof EarlyConfiguration early) {
			return early.configuration;
		}
		BackpressureConfiguration configuration = new BackpressureConfiguration(environment);
		beanFactory.registerSingleton(NAME, new EarlyConfiguration(configuration));
		return configuration;
	}

	/** Whether data sources and HTTP clients are wrapped, to pause tasks or stop them. */
	static boolean wrapsClients(BackpressureConfiguration configuration) {
		return configuration.hasCheckpoints() || wrapsFor(configuration, (settings) -> settings.timeout() != null);
	}

	/** Whether HTTP clients are wrapped, if only to obey {@code Retry-After}. */
	static boolean wrapsHttpClients(BackpressureConfiguration configuration) {
		return wrapsClients(configuration) || wrapsFor(configuration, QueueSettings::hasRate);
	}

	private static boolean wrapsFor(BackpressureConfiguration configuration, Predicate<QueueSettings> need) {
		return configuration.properties().checkpoints().enabled() && Stream
			.concat(configuration.executors().values().stream(),
					configuration.channelNames().stream().map(configuration::channel))
			.anyMatch((queue) -> queue != null && need.test(queue.settings()));
	}

}
