package io.github.backpressure.autoconfigure;

import java.util.List;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.async.TaskRefusedException;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.ChannelBuilder;
import io.github.backpressure.internal.support.InvalidConfigurationException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Joins the channels that the application builds to their settings and the registry. */
record ChannelFactory(BackpressureConfiguration configuration, QueueRegistry queues, QueueConfigurer configurer,
		ConfigurableListableBeanFactory beanFactory) {

	private static final Log logger = LogFactory.getLog(ChannelFactory.class);

	void configure(ChannelBuilder<?, ?> builder) {
		this.configurer.configure(builder.refusals(TaskRefusedException::new),
				this.configuration.channel(builder.name()));
	}

	void register(ManagedQueue channel) {
		String name = channel.name();
		this.configuration.requireNoExecutor(name);
		this.queues.add(channel);
		QueueDefinition configured = this.configuration.channel(name);
		logger.info("Channel " + new QueueDefinition(name, channel.settings(),
				(configured != null) ? configured.strategy() : null, false, false, false));
	}

	/**
	 * Stops start-up for settings that no channel has asked for, which are most likely a
	 * misspelling.
	 */
	void checkAllBuilt() {
		if (unbuilt(this.configuration).isEmpty()) {
			return;
		}
		this.beanFactory.getBeansOfType(Channel.class, false, false);
		List<String> built = this.queues.all()
			.stream()
			.map(ManagedQueue::name)
			.filter((name) -> !this.configuration.executors().containsKey(name))
			.toList();
		boolean lazy = this.beanFactory.getBean(Environment.class)
			.getProperty("spring.main.lazy-initialization", Boolean.class, false);
		for (String name : unbuilt(this.configuration)) {
			this.configuration.reportMissing(new InvalidConfigurationException(
					"Channel '%s' has settings under 'backpressure.channels', but no bean builds it; the channels are %s."
						.formatted(name, built),
					"Correct the name, remove its settings, or build it in a bean with Channels.named(\"" + name
							+ "\", ...)."),
					lazy ? "a lazy bean may build it later" : null);
		}
	}

	/** Returns the configured channels that neither this context nor its parent has. */
	List<String> unbuilt(BackpressureConfiguration configuration) {
		return configuration.channelNames()
			.stream()
			.filter((name) -> !this.queues.hasAnySpellingOf(name)
					&& BackpressureConfiguration.ofParent(this.beanFactory)
						.map((parent) -> parent.channel(name))
						.isEmpty())
			.toList();
	}

}
