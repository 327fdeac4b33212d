package io.github.backpressure.internal.adapter.kafka;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.backpressure.RefusalReason;
import io.github.backpressure.async.TaskRefusedException;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.channel.Channel;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** When a tied listener gets a record, and when that is committed. Four fit the queue. */
abstract class KafkaDelivery {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final Broker broker;

	private final Instance instance;

	KafkaDelivery(Broker broker) {
		this.broker = broker;
		this.instance = new Instance(broker);
		// Left as it is, this would commit every record at once.
		this.instance.consumerConfig.putAll(Map.of("enable.auto.commit", true, "auto.commit.interval.ms", 10));
	}

	@Test
	void fullQueuePausesTheConsumerForLongerThanThePollInterval() {
		this.instance.topic = this.broker.numbers(1, 50);
		this.instance.consumerConfig.put("max.poll.interval.ms", 5000);
		this.instance.work = (number) -> this.app.hold();
		tied().run((context) -> {
			Instance.soon().until(() -> this.instance.pauseEvents.size() == 1);
			Instance.soon().during(Duration.ofMillis(5300)).until(() -> this.instance.committed() == 0);
			assertThat(TestApplication.queue(context, "work").usage().used()).isEqualTo(4);
			assertThat(this.instance.pauseEvents).containsExactly("pause");
			this.app.release();
			awaitCommitted(50);
			assertThat(this.instance.pauseEvents).startsWith("pause", "resume");
			assertThat(this.instance.assignments).hasValue(1);
			assertThat(this.instance.ran).containsExactlyInAnyOrderElementsOf(numbers(50));
		});
	}

	@Test
	void overloadFetchesEachRecordOnce() {
		int records = 3000;
		this.instance.topic = this.broker.numbers(3, records);
		this.instance.consumerConfig.put("max.partition.fetch.bytes", 100_000);
		Set<Integer> failed = ConcurrentHashMap.newKeySet();
		this.instance.work = (number) -> Assert.state(number % 100 != 0 || !failed.add(number), "Bad luck");
		tied("backpressure.executors.work.max-concurrency=1").run((context) -> {
			awaitCommitted(records);
			assertThat(this.instance.ran).hasSize(records + failed.size());
			assertThat(metric(context, "records-consumed-total")).isEqualTo(records);
			assertThat(metric(context, "incoming-byte-total")).isLessThan(1.5 * records * Broker.KEY_SIZE);
		});
	}

	@Test
	void consumersOfOneContainerShareTheQueueAndEachCommitsItsOwn() {
		String topic = this.broker.numbers(3, 3000);
		this.instance.topic = topic;
		this.instance.factory.setConcurrency(3);
		this.instance.factory.setAutoStartup(false);
		Semaphore permits = new Semaphore(0);
		this.instance.work = (number) -> permits.acquire();
		tied().run((context) -> {
			MessageListenerContainer container = Instance.container(context);
			container.pause();
			container.start();
			Instance.soon()
				.untilAsserted(() -> assertThat(container.getAssignmentsByClientId().values()).hasSize(3)
					.allMatch((partitions) -> partitions.size() == 1));
			container.resume();
			try {
				// One at a time, or two consumers could use all before the third has
				// fetched.
				AtomicInteger left = new AtomicInteger(600);
				Instance.soon().untilAsserted(() -> {
					if (left.get() > 0) {
						left.decrementAndGet();
						permits.release();
					}
					assertThat(List.copyOf(this.instance.ran).stream().map((number) -> number % 3).distinct())
						.as("partitions that have had a share")
						.hasSize(3);
				});
				permits.release(left.get());
				Instance.soon().until(() -> this.instance.committed() > 0 && permits.availablePermits() == 0);
				assertThat(this.instance.committed()).isLessThanOrEqualTo(600);
			}
			finally {
				permits.release(3000);
			}
			awaitCommitted(3000);
			assertThat(this.instance.ran).hasSize(3000).doesNotHaveDuplicates();
		});
	}

	@ParameterizedTest
	@ValueSource(classes = { RangeAssignor.class, CooperativeStickyAssignor.class })
	void unfinishedRecordsOutlastARebalanceAndAnAbort(Class<?> assignor) {
		Instance other = new Instance(this.broker);
		other.group = this.instance.group;
		for (Instance member : List.of(this.instance, other)) {
			member.topic = this.broker.numbers(2, 100);
			member.consumerConfig.put("partition.assignment.strategy", assignor.getName());
			member.factory.getContainerProperties().setShutdownTimeout(400);
		}
		Set<Integer> done = ConcurrentHashMap.newKeySet();
		CountDownLatch never = new CountDownLatch(1);
		// Later work ends on the first instance, but not the first of each partition.
		this.instance.work = (number) -> {
			if (number < 2) {
				never.await();
			}
			done.add(number);
		};
		other.work = (number) -> {
			this.app.hold();
			done.add(number);
		};
		tied("backpressure.executors.work.shutdown.mode=abort").run((first) -> {
			Instance.soon().until(() -> done.size() == 98);
			other.tied(this.app, Listeners.ToFuture.class).run((second) -> {
				this.app.awaitHeld(1);
				assertThat(this.instance.committed()).isZero();
				first.close();
				awaitCommitted(100);
				assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(100));
			});
		});
	}

	@ParameterizedTest
	@CsvSource({ "RangeAssignor, channels", "CooperativeStickyAssignor, executors", "consumer, channels" })
	void revocationWithdrawsQueuedRecordsAndWaitsForTheRunningOne(String assignor, String kind) {
		assumeTrue(!assignor.equals("consumer") || !SpringBootVersion.getVersion().startsWith("3."),
				"Kafka 3's broker has the classic protocol only");
		if (assignor.equals("consumer")) {
			this.instance.consumerConfig.put("group.protocol", assignor);
			this.instance.consumerConfig.remove("heartbeat.interval.ms");
		}
		else {
			this.instance.consumerConfig.put("partition.assignment.strategy",
					"org.apache.kafka.clients.consumer." + assignor);
		}
		// A member that changes its subscription has its partition revoked at once.
		CountDownLatch subscribed = new CountDownLatch(1);
		String empty = this.broker.createTopic(this.broker.newName(), 1);
		this.instance.onCall = (call) -> {
			if (call.number() == 3) {
				Instance.soon().until(() -> !this.instance.ran.isEmpty());
				call.consumer().subscribe(List.of(empty), new ConsumerRebalanceListener() {
					@Override
					public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
						KafkaDelivery.this.instance.notes.add("revoked");
					}

					@Override
					public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
					}
				});
				subscribed.countDown();
			}
		};
		this.instance.factory.getContainerProperties().setShutdownTimeout(60_000);
		this.instance.derive = (future) -> future.thenApply((completion) -> null);
		this.instance.work = (number) -> this.app.hold();
		Class<?> listener = kind.equals("channels") ? Listeners.ToChannel.class : Listeners.ToFuture.class;
		this.instance.tied(this.app, listener, "backpressure." + kind + ".work.max-concurrency=1").run((context) -> {
			this.app.awaitHeld(1);
			subscribed.await();
			Instance.soon().until(() -> TestApplication.queue(context, "work").usage().used() == 1);
			assertThat(this.instance.notes).isEmpty();
			this.app.release();
			Instance.soon().until(() -> this.instance.notes.contains("revoked"));
			assertThat(this.instance.ran).containsExactly(0);
			assertThat(this.instance.committed()).isOne();
		});
	}

	@Test
	void instanceThatJoinsRunsNothingBesideTheOldOwner() {
		Instance other = new Instance(this.broker);
		other.group = this.instance.group;
		for (Instance member : List.of(this.instance, other)) {
			member.topic = this.broker.numbers(2, 100);
			member.factory.getContainerProperties().setShutdownTimeout(60_000);
		}
		this.instance.work = (number) -> this.app.hold();
		other.work = (number) -> this.instance.ran.add(number);
		this.instance.tied(this.app, Listeners.ToChannel.class).run((first) -> {
			this.app.awaitHeld(1);
			Instance.soon().until(() -> !this.instance.pauseEvents.isEmpty());
			other.tied(this.app, Listeners.ToChannel.class).run((second) -> {
				Instance.soon().until(() -> TestApplication.queue(first, "work").usage().used() == 1);
				assertThat(other.ran).isEmpty();
				this.app.release();
				awaitCommitted(100);
				assertThat(this.instance.ran).containsExactlyInAnyOrderElementsOf(numbers(100));
				assertThat(this.instance.ran.stream().filter((number) -> number % 2 == 0)).isSorted();
				assertThat(this.instance.ran.stream().filter((number) -> number % 2 == 1)).isSorted();
			});
		});
	}

	@Test
	void childThatIsRestartedWhileTheQueueHasPausedItResumes() {
		this.instance.work = (number) -> this.app.hold();
		this.instance.factory.getContainerProperties().setShutdownTimeout(400);
		tied().run((context) -> {
			Instance.soon().until(() -> !this.instance.pauseEvents.isEmpty());
			MessageListenerContainer child = ((ConcurrentMessageListenerContainer<?, ?>) Instance.container(context))
				.getContainers()
				.get(0);
			CountDownLatch stopped = new CountDownLatch(1);
			child.stop(stopped::countDown);
			stopped.await();
			child.start();
			this.app.release();
			awaitCommitted(6);
		});
	}

	@Test
	void droppedItemIsOfferedAgainThoughADerivedFutureHidesTheDrop() {
		this.instance.derive = (future) -> future.thenApply((completion) -> null);
		this.instance.work = (number) -> this.app.hold();
		this.instance.recoverAfter(0, 0);
		this.instance.tied(this.app, Listeners.ToChannel.class, "backpressure.channels.work.overflow=drop-oldest")
			.run((context) -> {
				this.app.awaitHeld(1);
				Instance.soon().until(() -> !this.instance.pauseEvents.isEmpty());
				Channel<String, String> channel = context.getBean(Listeners.ToChannel.class).channel;
				List.of("10", "11", "12").forEach(channel::trySend);
				this.app.release();
				awaitCommitted(6);
				assertThat(this.instance.ran).containsAll(numbers(6));
				assertThat(this.instance.notes).isEmpty();
			});
	}

	@Test
	void gracefulStopCommitsTheWorkInFlightSoNothingRunsTwice() {
		this.instance.topic = this.broker.numbers(1, 50);
		this.instance.factory.getContainerProperties().setShutdownTimeout(60_000);
		this.instance.work = (number) -> this.app.hold();
		tied().run((context) -> {
			Instance.soon().until(() -> !this.instance.pauseEvents.isEmpty());
			CountDownLatch stopped = new CountDownLatch(1);
			Instance.container(context).stop(stopped::countDown);
			this.app.release();
			stopped.await();
			assertThat(this.instance.committed()).isEqualTo(4);
			Instance.container(context).start();
			awaitCommitted(50);
			assertThat(this.instance.ran).containsExactlyInAnyOrderElementsOf(numbers(50));
		});
	}

	@Test
	void refusedAndDroppedWorkIsOfferedUntilItRunsThoughAFilterHasSeenIt() {
		Queue<RefusalReason> refusals = new ConcurrentLinkedQueue<>(
				List.of(RefusalReason.FULL, RefusalReason.DROPPED, RefusalReason.EXPIRED));
		this.instance.obstacle = (number) -> {
			RefusalReason reason = (number == 3) ? refusals.poll() : null;
			if (reason == RefusalReason.FULL) {
				throw new TaskRefusedException("work", reason, "Full");
			}
			return (reason != null) ? CompletableFuture.failedFuture(new TaskRefusedException("work", reason, "Gone"))
					: null;
		};
		Set<Long> seen = new HashSet<>();
		this.instance.factory.setRecordFilterStrategy((record) -> !seen.add(record.offset()));
		this.instance.recoverAfter(0, 0);
		tied().run((context) -> {
			awaitCommitted(6);
			assertThat(refusals).isEmpty();
			assertThat(this.instance.notes).isEmpty();
			assertThat(this.instance.ran).containsExactlyInAnyOrderElementsOf(numbers(6));
		});
	}

	@Test
	void workThatAShutdownOfTheQueueCancelsIsNotGivenUp() {
		this.instance.recoverAfter(0, 0);
		this.instance.work = (number) -> this.app.hold();
		AtomicInteger offers = new AtomicInteger();
		this.instance.onCall = (call) -> offers.addAndGet((call.number() == 1) ? 1 : 0);
		CompletableFuture<String> queued = new CompletableFuture<>();
		this.instance.obstacle = (number) -> (number == 1 && offers.get() == 1) ? queued : null;
		tied().run((context) -> {
			Instance.soon().until(() -> !this.instance.pauseEvents.isEmpty());
			context.getBean("work", ExecutorService.class).shutdown();
			queued.cancel(false);
			this.app.release();
			Instance.soon().until(() -> offers.get() > 1);
			awaitCommitted(1);
			assertThat(this.instance.notes).isEmpty();
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "classic", "consumer" })
	void noOtherCommitPassesUnfinishedWork(String groupProtocol) {
		assumeTrue(groupProtocol.equals("classic") || !SpringBootVersion.getVersion().startsWith("3."),
				"Kafka 3's broker has the classic protocol only");
		this.instance.consumerConfig.put("group.protocol", groupProtocol);
		this.instance.consumerConfig.remove("heartbeat.interval.ms");
		this.instance.deserializer = (topic, data) -> Integer
			.toString(Integer.parseInt(new String(data, StandardCharsets.UTF_8).replace("3", "three")));
		this.instance.factory.setRecordFilterStrategy((record) -> record.offset() == 4);
		this.instance.recoverAfter(1, 0).setCommitRecovered(true);
		this.instance.onCall = (call) -> {
			call.consumer().commitSync();
			call.consumer().commitAsync((offsets, failure) -> this.instance.notes.add("answered"));
		};
		this.instance.work = (number) -> {
			if (number == 0) {
				this.app.hold();
			}
			Assert.state(number != 2, "Bad order");
		};
		tied().run((context) -> {
			Instance.soon()
				.untilAsserted(() -> assertThat(this.instance.notes).contains("2 IllegalStateException",
						"3 NumberFormatException", "answered"));
			await().during(Duration.ofMillis(300)).until(() -> this.instance.committed() == 0);
			this.app.release();
			awaitCommitted(6);
			assertThat(this.instance.ran).containsExactlyInAnyOrder(0, 1, 2, 2, 5);
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void failureThatStopsTheContainerIsNotCommittedWithLaterRecords(boolean error) {
		this.instance.factory.setCommonErrorHandler(new CommonContainerStoppingErrorHandler());
		CompletableFuture<String> work = new CompletableFuture<>();
		this.instance.obstacle = (number) -> (number == 1) ? work : null;
		tied().run((context) -> {
			Instance.soon().until(() -> this.instance.ran.size() == 5);
			awaitCommitted(1);
			work.completeExceptionally(error ? new NoClassDefFoundError() : new IllegalStateException());
			Instance.soon().until(() -> Instance.container(context).getAssignedPartitions().isEmpty());
		});
		assertThat(this.instance.committed()).isOne();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void pauseOfTheApplicationsOwnOutlastsTheRecovery(boolean partitionOnly) {
		TopicPartition partition = new TopicPartition(this.instance.topic, 0);
		this.instance.work = (number) -> this.app.hold();
		tied().run((context) -> {
			MessageListenerContainer container = Instance.container(context);
			Instance.soon().until(() -> this.instance.pauseEvents.size() == 1);
			Runnable pause = partitionOnly ? () -> container.pausePartition(partition) : container::pause;
			pause.run();
			this.app.release();
			awaitCommitted(4);
			await().during(Duration.ofMillis(300)).until(() -> this.instance.ran.size() == 4);
			Runnable resume = partitionOnly ? () -> container.resumePartition(partition) : container::resume;
			resume.run();
			awaitCommitted(6);
			assertThat(this.instance.ran).containsExactlyInAnyOrderElementsOf(numbers(6));
		});
	}

	@Test
	void idleTimeComesBetweenFetchesAndNotBetweenRecords() {
		this.instance.consumerConfig.put("max.poll.records", 5);
		this.instance.factory.getContainerProperties().setIdleBetweenPolls(60_000);
		tied().run((context) -> {
			awaitCommitted(5);
			await().during(Duration.ofMillis(300)).until(() -> this.instance.ran.size() == 5);
		});
	}

	private ApplicationContextRunner tied(String... properties) {
		return this.instance.tied(this.app, Listeners.ToFuture.class, properties);
	}

	private void awaitCommitted(long offsets) {
		Instance.soon().untilAsserted(() -> assertThat(this.instance.committed()).isEqualTo(offsets));
	}

	/** Returns a metric of the one consumer, over all topics and brokers. */
	private static double metric(ApplicationContext context, String name) {
		return Instance.container(context)
			.metrics()
			.values()
			.stream()
			.flatMap((metrics) -> metrics.values().stream())
			.filter((metric) -> metric.metricName().name().equals(name) && metric.metricName().tags().size() == 1)
			.mapToDouble((metric) -> (Double) metric.metricValue())
			.findFirst()
			.orElseThrow();
	}

	private static List<Integer> numbers(int count) {
		return IntStream.range(0, count).boxed().toList();
	}

}
