package io.github.backpressure.internal.adapter.kafka;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;

import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.core.KotlinDetector;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.AdapterUtils;
import org.springframework.kafka.listener.adapter.FilteringMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.KafkaBackoffAwareMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.util.Assert;

/**
 * A container that was created with the two parts that cannot be replaced afterwards: its
 * consumer factory and its handler methods. Both change nothing until it is tied.
 *
 * @param container the container
 * @param methods the listener's methods
 * @param consumerFactory the container's consumer factory, if it is known to be this one
 */
@SuppressWarnings("unchecked") // Keys and values only pass through.
record PreparedContainer(MessageListenerContainer container, List<Method> methods,
		@Nullable TiedConsumerFactory consumerFactory) {

	/**
	 * Ties the container.
	 * @throws IllegalArgumentException with the cause and its cure, if it cannot be tied
	 */
	void tie(QueueThrottle throttle) {
		TiedConsumerFactory consumers = this.consumerFactory;
		if (consumers == null || !(this.container instanceof ConcurrentMessageListenerContainer)) {
			throw new IllegalArgumentException(
					"its container is of another kind; use a ConcurrentKafkaListenerContainerFactory bean");
		}
		var parent = (ConcurrentMessageListenerContainer<Object, Object>) this.container;
		ContainerProperties properties = parent.getContainerProperties();
		Object listener = Objects.requireNonNull(properties.getMessageListener());
		MessageListener<Object, Object> adapter = adapterOf(listener);
		check(properties);
		consumers.setTie(new Tie(parent, throttle, properties.isSyncCommits(),
				Duration.ofMillis(properties.getIdleBetweenPolls()), maxPollInterval(properties, consumers)));
		properties.setMessageListener(new TiedListener((MessageListener<Object, Object>) listener, adapter));
		TiedInterceptor.wrapInterceptorOf(parent);
		// The container then tells the consumer of each record as soon as it is handled.
		properties.setAckMode(ContainerProperties.AckMode.RECORD);
		properties.setSyncCommits(true);
		properties.setAsyncAcks(false);
		properties.setIdleBetweenPolls(0);
		// A copy, because other containers of the factory may share the original.
		Properties overrides = (Properties) properties.getKafkaConsumerProperties().clone();
		overrides.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
		properties.setKafkaConsumerProperties(overrides);
	}

	private static Duration maxPollInterval(ContainerProperties properties, TiedConsumerFactory consumers) {
		String key = ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG;
		Properties overrides = properties.getKafkaConsumerProperties();
		Object millis = Stream
			.of(overrides.get(key), overrides.getProperty(key), consumers.getConfigurationProperties().get(key),
					ConsumerConfig.configDef().defaultValues().get(key))
			.filter(Objects::nonNull)
			.findFirst()
			.orElseThrow();
		return Duration.ofMillis(Long.parseLong(millis.toString().trim()));
	}

	@SuppressWarnings("removal") // While it is there, it can start transactions.
	private void check(ContainerProperties properties) {
		Assert.isTrue(!this.container.isRunning(), "it has already started; leave its phase above 0");
		Assert.isTrue(
				properties.getKafkaAwareTransactionManager() == null && properties.getTransactionManager() == null,
				"its transactions would commit a record before its work has ended; use a container factory without a transaction manager");
		Assert.isTrue(!properties.isFixTxOffsets(),
				"fixTxOffsets needs the positions of whole polls, and a tied container gets single records; switch it off");
		for (Method method : this.methods) {
			Assert.isTrue(
					AdapterUtils.isAsyncReply(method.getReturnType()) || KotlinDetector.isSuspendingFunction(method),
					() -> "its method '%s' returns no future, so a record would be committed before its work has ended; return the work's CompletableFuture"
						.formatted(method.getName()));
		}
	}

	private static MessageListener<Object, Object> adapterOf(Object listener) {
		Assert.isTrue(!(listener instanceof TiedListener), "another property ties it already; remove one of the two");
		Object target = listener;
		while (target instanceof FilteringMessageListenerAdapter
				|| target instanceof KafkaBackoffAwareMessageListenerAdapter) {
			target = ((DelegatingMessageListener<?>) target).getDelegate();
		}
		Assert.isTrue(!(target instanceof BatchMessageListener),
				"it is a batch listener, whose one future cannot tell which records have ended; take one record at a time");
		Assert.isTrue(target instanceof RecordMessagingMessageListenerAdapter,
				"its message listener was replaced by one that might hide a failure; use a RecordInterceptor instead");
		return (MessageListener<Object, Object>) target;
	}

}
