package io.github.backpressure.kafka;

import java.time.Duration;
import java.util.Objects;
import java.util.Properties;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.internal.pressure.Watermarks;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.FilteringMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.HandlerAdapter;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * Ties listener containers to queues.
 * <p>
 * Spring for Apache Kafka's own support for futures cannot keep at-least-once delivery:
 * it acknowledges a future that has failed, so a dropped or expired task loses its
 * record, and it pauses after every poll until that whole poll is done. So a tied
 * container gets plain manual acknowledgment, and a {@link RecordDispatcher} decides what
 * is acknowledged. Two of its fields are reached by reflection, for want of a public
 * getter on both lines.
 */
public final class KafkaTies {

	private static final String HANDLER_FIELD = "handlerMethod";

	private static final String INTERCEPTOR_FIELD = "recordInterceptor";

	/** Results are collected between polls, so these bound how long one waits. */
	private static final long POLL_MILLIS = 100;

	private static final Duration PAUSED_POLL = Duration.ofMillis(10);

	private KafkaTies() {
	}

	/**
	 * Ties a container that has not started.
	 * @throws IllegalArgumentException with the cause and its cure, if it cannot be made
	 * to deliver at least once
	 */
	@SuppressWarnings("unchecked") // Keys and values only pass through.
	public static void tie(MessageListenerContainer container, ManagedQueue queue, Watermarks watermarks) {
		Assert.isTrue(container instanceof ConcurrentMessageListenerContainer,
				"it does not come from a ConcurrentKafkaListenerContainerFactory");
		Assert.isTrue(!container.isRunning(), "it has already started; leave its phase above 0");
		var parent = (ConcurrentMessageListenerContainer<Object, Object>) container;
		ContainerProperties properties = parent.getContainerProperties();
		check(properties);
		Object original = Objects.requireNonNull(properties.getMessageListener());
		MessagingMessageListenerAdapter<?, ?> adapter = adapterOf(original);
		adapter.setHandlerMethod(new FutureTap((HandlerAdapter) Objects
			.requireNonNull(new DirectFieldAccessor(adapter).getPropertyValue(HANDLER_FIELD))));
		CommonErrorHandler errorHandler = Objects.requireNonNullElseGet(parent.getCommonErrorHandler(),
				DefaultErrorHandler::new);
		TiedListener listener = new TiedListener(
				new Tie(parent, (MessageListener<Object, Object>) original, errorHandler, queue, watermarks));
		var interceptor = (RecordInterceptor<Object, Object>) new DirectFieldAccessor(parent)
			.getPropertyValue(INTERCEPTOR_FIELD);
		parent.setRecordInterceptor(
				(interceptor != null) ? new CompositeRecordInterceptor<>(listener, interceptor) : listener);
		parent.setCommonErrorHandler(new TiedErrorHandler(listener, errorHandler));
		properties.setMessageListener(listener);
		takeOverCommits(properties);
	}

	@SuppressWarnings("removal") // While it is there, it can start transactions.
	private static void check(ContainerProperties properties) {
		Assert.isTrue(
				properties.getKafkaAwareTransactionManager() == null && properties.getTransactionManager() == null,
				"its transactions would commit a record before its work has ended; use a container factory without a transaction manager");
		Assert.isTrue(!properties.isFixTxOffsets(), "fixTxOffsets would commit past unfinished work; switch it off");
	}

	private static MessagingMessageListenerAdapter<?, ?> adapterOf(Object listener) {
		Object target = (listener instanceof FilteringMessageListenerAdapter<?, ?> filter) ? filter.getDelegate()
				: listener;
		if (!(target instanceof RecordMessagingMessageListenerAdapter<?, ?> adapter)) {
			throw new IllegalArgumentException(
					"it is a batch listener or has retry topics, which commit on their own terms; take one record at a time, and retry in the container's error handler");
		}
		Assert.isTrue(adapter.isAsyncReplies(),
				"its method returns no future, so a record would be committed before its work has ended; return the work's CompletableFuture");
		return adapter;
	}

	private static void takeOverCommits(ContainerProperties properties) {
		properties.setAckMode(ContainerProperties.AckMode.MANUAL);
		properties.setAsyncAcks(false);
		properties.setPollTimeout(Math.min(properties.getPollTimeout(), POLL_MILLIS));
		properties.setPollTimeoutWhilePaused(PAUSED_POLL);
		// A copy, because other containers of the factory may share the original.
		Properties overrides = (Properties) properties.getKafkaConsumerProperties().clone();
		overrides.setProperty(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
		properties.setKafkaConsumerProperties(overrides);
	}

	/** The reflection that a native image has to keep. */
	public static final class Hints implements RuntimeHintsRegistrar {

		@Override
		public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
			keep(hints, MessagingMessageListenerAdapter.class, HANDLER_FIELD);
			keep(hints, AbstractMessageListenerContainer.class, INTERCEPTOR_FIELD);
		}

		private static void keep(RuntimeHints hints, Class<?> type, String field) {
			hints.reflection().registerField(Objects.requireNonNull(ReflectionUtils.findField(type, field)));
		}

	}

}
