package io.github.backpressure.internal.adapter.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import io.github.backpressure.autoconfigure.BackpressureKafkaAutoConfiguration;
import io.github.backpressure.autoconfigure.TestApplication;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.core.ConditionFactory;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.util.backoff.FixedBackOff;

import static org.awaitility.Awaitility.await;

/** One instance of an application with a listener: its settings, and what it has done. */
final class Instance {

	final ConcurrentKafkaListenerContainerFactory<String, String> factory = new ConcurrentKafkaListenerContainerFactory<>();

	final Map<String, Object> consumerConfig = new HashMap<>();

	/** The number of each record whose work has started, once per start. */
	final List<Integer> ran = Collections.synchronizedList(new ArrayList<>());

	/** Whatever else the test wants to compare, such as recoveries. */
	final List<String> notes = new CopyOnWriteArrayList<>();

	final List<String> pauseEvents = new CopyOnWriteArrayList<>();

	final AtomicInteger assignments = new AtomicInteger();

	boolean tied;

	String group;

	String topic;

	Deserializer<String> deserializer = new StringDeserializer();

	/** Runs in the listener method, on the consumer's thread. */
	java.util.function.Consumer<Call> onCall = (call) -> {
	};

	/** Runs on the executor if the listener is tied, and otherwise in its method. */
	Work work = (number) -> {
	};

	/** May replace the future of the work, which then does not run. */
	Function<Integer, CompletableFuture<String>> obstacle = (number) -> null;

	/** Makes the listener's future from that of its work. */
	UnaryOperator<CompletableFuture<?>> derive = UnaryOperator.identity();

	Function<Integer, String> reply = (number) -> null;

	KafkaListenerErrorHandler listenerErrorHandler;

	ConsumerSeekAware seekAware = new ConsumerSeekAware() {
	};

	UnaryOperator<ApplicationContextRunner> customizer = UnaryOperator.identity();

	private final Broker broker;

	Instance(Broker broker) {
		this.broker = broker;
		this.group = broker.newName();
		this.topic = broker.numbers(1, 6);
		this.consumerConfig.putAll(Map.of("bootstrap.servers", broker.address(), "auto.offset.reset", "earliest",
				"fetch.max.wait.ms", 20, "heartbeat.interval.ms", 100, "retry.backoff.ms", 10));
		this.factory.setReplyTemplate(broker.template());
		this.factory.getContainerProperties().setPollTimeout(200);
		this.factory.getContainerProperties().setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {
			@Override
			public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
				Instance.this.assignments.incrementAndGet();
			}
		});
	}

	@SuppressWarnings("unchecked")
	<T> CompletableFuture<T> derived(CompletableFuture<T> work) {
		return (CompletableFuture<T>) this.derive.apply(work);
	}

	/** Sets an error handler that notes what it recovers. */
	DefaultErrorHandler recoverAfter(int retries, long backOffMillis) {
		DefaultErrorHandler handler = new DefaultErrorHandler(
				(record, failure) -> this.notes.add(record.offset() + " " + causeOf(failure)),
				new FixedBackOff(backOffMillis, retries));
		this.factory.setCommonErrorHandler(handler);
		return handler;
	}

	static String causeOf(Throwable failure) {
		return NestedExceptionUtils.getMostSpecificCause(failure).getClass().getSimpleName();
	}

	void failAlways(Integer... numbers) {
		this.work = (number) -> {
			if (List.of(numbers).contains(number)) {
				throw new IllegalStateException("Bad order");
			}
		};
	}

	void failOnce(int failing) {
		AtomicBoolean failed = new AtomicBoolean();
		this.work = (number) -> {
			if (number == failing && !failed.getAndSet(true)) {
				throw new IllegalStateException("Bad luck");
			}
		};
	}

	long committed() {
		return this.broker.committed(this.group, this.topic);
	}

	String process(String value) throws Exception {
		int number = Integer.parseInt(value);
		this.ran.add(number);
		this.work.run(number);
		return this.reply.apply(number);
	}

	/** Returns the application, with its listener tied to the queue {@code work}. */
	ApplicationContextRunner tied(TestApplication app, Class<?> listener, String... properties) {
		this.tied = true;
		ApplicationContextRunner runner = app.with("kafka.listeners.orders=work")
			.withConfiguration(AutoConfigurations.of(BackpressureKafkaAutoConfiguration.class));
		runner = (listener == Listeners.ToChannel.class)
				? runner.withPropertyValues("backpressure.channels.work.capacity=5")
					.withUserConfiguration(Listeners.WorkChannel.class)
				: runner.withPropertyValues("backpressure.executors.work.capacity=5").withBean(Listeners.Jobs.class);
		return with(runner.withPropertyValues(properties), listener);
	}

	/** Returns the application with a synchronous listener, and without the starter. */
	ApplicationContextRunner untied() {
		return with(new ApplicationContextRunner(), Listeners.Synchronous.class);
	}

	private ApplicationContextRunner with(ApplicationContextRunner runner, Class<?> listener) {
		this.consumerConfig.put("group.id", this.group);
		this.factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(this.consumerConfig, new StringDeserializer(),
				new ErrorHandlingDeserializer<>(this.deserializer)));
		if (this.listenerErrorHandler != null) {
			runner = runner.withBean("listenerErrors", KafkaListenerErrorHandler.class, () -> this.listenerErrorHandler)
				.withPropertyValues("error-handler=listenerErrors");
		}
		return this.customizer.apply(runner.withPropertyValues("topic=" + this.topic, "group=" + this.group)
			.withBean("kafkaListenerContainerFactory", ConcurrentKafkaListenerContainerFactory.class,
					() -> this.factory)
			.withBean(Instance.class, () -> this)
			.withBean(listener)
			.withUserConfiguration(Listeners.Enabled.class));
	}

	static MessageListenerContainer container(ApplicationContext context) {
		return context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("orders");
	}

	static ConditionFactory soon() {
		return await().atMost(Duration.ofSeconds(30)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(25));
	}

	interface Work {

		void run(int number) throws Exception;

	}

	/** The arguments of one call of the listener method. */
	record Call(int number, Integer deliveryAttempt, Consumer<?, ?> consumer) {
	}

}
