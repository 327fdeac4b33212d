package io.github.backpressure.kafka;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.backpressure.RefusalReason;
import io.github.backpressure.async.BackpressureTaskExecutor;
import io.github.backpressure.async.TaskRefusedException;
import io.github.backpressure.autoconfigure.BackpressureKafkaAutoConfiguration;
import io.github.backpressure.autoconfigure.TestApplication;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.ConsumerPausedEvent;
import org.springframework.kafka.event.ConsumerResumedEvent;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class KafkaDeliveryTests {

	private static Broker broker;

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final List<Integer> done = new CopyOnWriteArrayList<>();

	private final List<Long> recovered = new CopyOnWriteArrayList<>();

	private final AtomicInteger assignments = new AtomicInteger();

	/** The name of the test's topic and of its group. */
	private String name;

	private Deserializer<String> deserializer = new StringDeserializer();

	private long filtered = -1;

	@BeforeAll
	static void startBroker() {
		broker = new Broker();
	}

	@AfterAll
	static void stopBroker() {
		broker.close();
	}

	@BeforeEach
	void name(TestInfo test) {
		this.name = test.getTestMethod().orElseThrow().getName();
	}

	@Test
	void crossingIsOnePauseAndOneResumeAndOutlastsThePollInterval() {
		broker.fill(this.name, 1, 100);
		instance((number) -> this.app.hold()).run((context) -> {
			Orders orders = context.getBean(Orders.class);
			soon().until(() -> orders.pauser.size() == 1);
			await().during(Duration.ofMillis(3500)).until(() -> broker.committed(this.name) == 0);
			assertThat(TestApplication.queue(context, "work").usage().used()).isEqualTo(8);
			this.app.release();
			soon().until(() -> broker.committed(this.name) == 100 && orders.pauser.size() >= 2);
			assertThat(orders.pauser).containsExactly("pause", "resume");
			assertThat(this.assignments).hasValue(1);
			assertThat(this.done).containsExactlyInAnyOrderElementsOf(numbers(100));
		});
	}

	@Test
	void backlogOfAConsumerThatStopsIsFinishedByTheOther() {
		broker.fill(this.name, 2, 200);
		CountDownLatch never = new CountDownLatch(1);
		// Later work ends on the first instance, but the first record of each partition
		// is aborted.
		instance((number) -> {
			if (number < 2 || number > 40) {
				never.await();
			}
		}, "executors.work.shutdown.mode=abort").run((first) -> {
			soon().until(() -> this.done.size() >= 10 && !first.getBean(Orders.class).pauser.isEmpty());
			assertThat(broker.committed(this.name)).isZero();
			instance((number) -> this.app.hold()).run((second) -> {
				this.app.awaitHeld(1);
				assertThat(broker.committed(this.name)).isZero();
				first.close();
				soon().until(() -> broker.committed(this.name) == 200);
				assertThat(new TreeSet<>(this.done)).containsExactlyElementsOf(numbers(200));
			});
		});
	}

	@Test
	void gracefulStopCommitsTheWorkInFlightSoNothingRunsTwice() {
		broker.fill(this.name, 1, 50);
		instance((number) -> this.app.hold()).run((context) -> {
			soon().until(() -> !context.getBean(Orders.class).pauser.isEmpty());
			container(context).getContainerProperties().setShutdownTimeout(60_000);
			CountDownLatch stopped = new CountDownLatch(1);
			container(context).stop(stopped::countDown);
			this.app.release();
			stopped.await();
			assertThat(broker.committed(this.name)).isEqualTo(8);
			container(context).start();
			soon().until(() -> broker.committed(this.name) == 50);
			assertThat(this.done).containsExactlyInAnyOrderElementsOf(numbers(50));
		});
	}

	@Test
	void refusedDroppedAndCancelledWorkIsOfferedUntilItRuns() {
		broker.fill(this.name, 1, 20);
		instance((number) -> {
		}).withPropertyValues("auto-start=false").run((context) -> {
			context.getBean(Orders.class).obstacles
				.addAll(List.of("throw", "throw", "throw", "drop", "drop", "drop", "cancel", "cancel", "cancel"));
			container(context).start();
			soon().until(() -> broker.committed(this.name) == 20);
			assertThat(context.getBean(Orders.class).obstacles).isEmpty();
			assertThat(this.recovered).isEmpty();
			assertThat(this.done).containsExactlyInAnyOrderElementsOf(numbers(20));
		});
	}

	@Test
	void failuresGoToTheErrorHandlerAndCommitNothingUnfinished() {
		broker.fill(this.name, 1, 10);
		this.deserializer = (topic, data) -> Integer
			.toString(Integer.parseInt(new String(data, StandardCharsets.UTF_8).replace("5", "five")));
		this.filtered = 7;
		AtomicInteger failures = new AtomicInteger();
		instance((number) -> {
			if (number == 0) {
				this.app.hold();
			}
			if (number == 2 || number == 3) {
				failures.incrementAndGet();
				throw new IllegalStateException("Bad order");
			}
		}).run((context) -> {
			soon().until(() -> this.recovered.size() == 3 && this.done.size() == 5);
			await().during(Duration.ofMillis(500)).until(() -> broker.committed(this.name) == 0);
			this.app.release();
			soon().until(() -> broker.committed(this.name) == 10);
			assertThat(this.recovered).containsExactlyInAnyOrder(2L, 3L, 5L);
			assertThat(failures).hasValue(4);
			assertThat(this.done).as("all but those and the filtered 7").containsExactlyInAnyOrder(0, 1, 4, 6, 8, 9);
		});
	}

	@Test
	void pauseOfTheApplicationsOwnOutlastsTheRecovery() {
		broker.fill(this.name, 1, 8);
		instance((number) -> this.app.hold()).run((context) -> {
			Orders orders = context.getBean(Orders.class);
			soon().until(() -> orders.pauser.size() == 1);
			container(context).pause();
			this.app.release();
			soon().until(() -> broker.committed(this.name) == 8);
			await().during(Duration.ofMillis(500)).until(() -> container(context).isContainerPaused());
			container(context).resume();
			soon().until(() -> orders.pauser.equals(List.of("pause", "resume")));
		});
	}

	/** Returns an application whose own settings would commit every record at once. */
	private ApplicationContextRunner instance(Work work, String... properties) {
		var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
		factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
				Map.of("bootstrap.servers", broker.address(), "group.id", this.name, "auto.offset.reset", "earliest",
						"enable.auto.commit", true, "auto.commit.interval.ms", 10, "max.poll.interval.ms", 3000,
						"heartbeat.interval.ms", 200),
				new StringDeserializer(), new ErrorHandlingDeserializer<>(this.deserializer)));
		factory.setCommonErrorHandler(new DefaultErrorHandler((record, failure) -> this.recovered.add(record.offset()),
				new FixedBackOff(0, 1)));
		factory.setRecordFilterStrategy((record) -> record.offset() == this.filtered);
		factory.getContainerProperties().setShutdownTimeout(2000);
		factory.getContainerProperties().setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {
			@Override
			public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
				KafkaDeliveryTests.this.assignments.incrementAndGet();
			}
		});
		return this.app.with(properties)
			.withPropertyValues("backpressure.executors.work.capacity=10", "backpressure.kafka.listeners.orders=work",
					"topic=" + this.name)
			.withConfiguration(AutoConfigurations.of(BackpressureKafkaAutoConfiguration.class))
			.withBean("kafkaListenerContainerFactory", ConcurrentKafkaListenerContainerFactory.class, () -> factory)
			.withBean(Work.class, () -> (number) -> {
				work.run(number);
				this.done.add(number);
			})
			.withUserConfiguration(Orders.class);
	}

	private static MessageListenerContainer container(ApplicationContext context) {
		return context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("orders");
	}

	private static ConditionFactory soon() {
		return await().atMost(Duration.ofSeconds(40));
	}

	private static List<Integer> numbers(int count) {
		return IntStream.range(0, count).boxed().toList();
	}

	interface Work {

		void run(int number) throws InterruptedException;

	}

	@EnableKafka
	static class Orders {

		final List<String> pauser = new CopyOnWriteArrayList<>();

		/** What befalls the next offers of record 3. */
		final Queue<String> obstacles = new ConcurrentLinkedQueue<>();

		private final BackpressureTaskExecutor executor;

		private final Work work;

		Orders(@Qualifier("work") BackpressureTaskExecutor executor, Work work) {
			this.executor = executor;
			this.work = work;
		}

		@KafkaListener(id = "orders", idIsGroup = false, topics = "${topic}", autoStartup = "${auto-start:true}")
		CompletableFuture<Integer> on(String value) {
			int number = Integer.parseInt(value);
			return switch (String.valueOf((number == 3) ? this.obstacles.poll() : null)) {
				case "throw" -> throw new TaskRefusedException("work", RefusalReason.FULL, "Full");
				case "drop" ->
					CompletableFuture.failedFuture(new TaskRefusedException("work", RefusalReason.DROPPED, "Dropped"));
				case "cancel" -> CompletableFuture.failedFuture(new CancellationException());
				default -> this.executor.submitCompletable(() -> {
					this.work.run(number);
					return number;
				});
			};
		}

		@EventListener(ConsumerPausedEvent.class)
		void paused() {
			this.pauser.add("pause");
		}

		@EventListener(ConsumerResumedEvent.class)
		void resumed() {
			this.pauser.add("resume");
		}

	}

}
