package io.github.backpressure.internal.adapter.kafka;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.autoconfigure.TestApplication;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.ListenerContainerIdleEvent;
import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerPausingBackOffHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.ListenerContainerPauseService;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.Assert;
import org.springframework.util.backoff.FixedBackOff;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs each feature of the container twice: with a tied listener, and with an untied one
 * that does the work itself. Both have to run, recover and commit the same records. The
 * topic has the numbers 0 to 5, unless a test says otherwise, and only four fit the
 * queue.
 */
abstract class KafkaParity {

	private static final ThreadLocal<String> tenant = new ThreadLocal<>();

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final Broker broker;

	private Class<?> tiedListener = Listeners.ToFuture.class;

	KafkaParity(Broker broker) {
		this.broker = broker;
	}

	@ParameterizedTest
	@EnumSource(names = { "RECORD", "COUNT_TIME", "MANUAL_IMMEDIATE" })
	void acknowledgmentMode(ContainerProperties.AckMode mode) {
		both((instance) -> {
			instance.factory.getContainerProperties().setAckMode(mode);
			instance.factory.getContainerProperties().setAckTime(100);
			instance.recoverAfter(1, 0);
			instance.failAlways(2);
		}, "0 1 2 2 3 4 5", 6, "2 IllegalStateException");
	}

	@Test
	void asynchronousCommitsReachTheirCallback() {
		both((instance) -> {
			instance.factory.getContainerProperties().setSyncCommits(false);
			instance.factory.getContainerProperties()
				.setCommitCallback((offsets, failure) -> offsets.values()
					.stream()
					.filter((offset) -> offset.offset() == 6 && instance.notes.isEmpty())
					.forEach((offset) -> instance.notes.add("committed " + offset.metadata())));
			instance.factory.getContainerProperties()
				.setOffsetAndMetadataProvider((listener, offset) -> new OffsetAndMetadata(offset, "with metadata"));
		}, "0 1 2 3 4 5", 6, "committed with metadata");
	}

	@Test
	void defaultErrorHandlerTriesTenTimes() {
		both((instance) -> instance.failAlways(1), "0 1 1 1 1 1 1 1 1 1 1 2 3 4 5", 6);
	}

	@ParameterizedTest
	@CsvSource({ "ToFuture, true", "ToFuture, false", "ToMono, true", "ToChannel, true" })
	void deliveryAttemptsAreCountedForEachFailingRecord(String listener, boolean seekAfterError) throws Exception {
		this.tiedListener = Class.forName(Listeners.class.getName() + "$" + listener);
		both((instance) -> {
			instance.factory.getContainerProperties().setDeliveryAttemptHeader(true);
			instance.recoverAfter(2, 1).setSeekAfterError(seekAfterError);
			instance.failAlways(1, 2);
			instance.onCall = (call) -> instance.notes.add(call.number() + "#" + call.deliveryAttempt());
		}, "0 1 1 1 2 2 2 3 4 5", 6, "0#1", "1#1", "1#2", "1#3", "2#1", "2#2", "2#3", "3#1", "4#1", "5#1",
				"1 IllegalStateException", "2 IllegalStateException");
	}

	@Test
	void exceptionOfTheListenerMethodItselfIsRetried() {
		both((instance) -> {
			instance.recoverAfter(1, 0);
			instance.onCall = (call) -> {
				if (call.number() == 3) {
					instance.notes.add("called");
					throw new IllegalArgumentException();
				}
			};
		}, "0 1 2 4 5", 6, "called", "called", "3 IllegalArgumentException");
	}

	@Test
	void exceptionsAreClassifiedByTheirCause() {
		both((instance) -> {
			instance.recoverAfter(5, 0).addNotRetryableExceptions(IllegalStateException.class);
			instance.failAlways(0, 5);
		}, "0 1 2 3 4 5", 6, "0 IllegalStateException", "5 IllegalStateException");
	}

	@ParameterizedTest
	@ValueSource(classes = { Listeners.ToFuture.class, Listeners.ToMono.class })
	void cancellationThatTheWorkThrowsIsAFailure(Class<?> listener) {
		this.tiedListener = listener;
		both((instance) -> {
			instance.recoverAfter(1, 0);
			instance.work = (number) -> {
				if (number == 2) {
					throw new CancellationException();
				}
			};
		}, "0 1 2 2 3 4 5", 6, "2 CancellationException");
	}

	@Test
	void recordRunsAgainIfItsRecovererFails() {
		both((instance) -> {
			instance.factory.setCommonErrorHandler(new DefaultErrorHandler((record, failure) -> {
				instance.notes.add("recovering");
				Assert.state(instance.notes.size() > 1, "The dead-letter topic is down");
			}, new FixedBackOff(0, 0)));
			instance.failAlways(4);
		}, "0 1 2 3 4 4 5", 6, "recovering", "recovering");
	}

	@Test
	void backOffsOfSixPartitionsDoNotAddUpToAnEviction() {
		both((instance) -> {
			instance.topic = this.broker.numbers(6, 6);
			instance.consumerConfig.put("max.poll.interval.ms", 5000);
			instance.factory.setCommonErrorHandler(new DefaultErrorHandler(
					(record, failure) -> instance.notes.add("assignments: " + instance.assignments),
					new FixedBackOff(1000, 1)));
			instance.failAlways(0, 1, 2, 3, 4, 5);
		}, "0 0 1 1 2 2 3 3 4 4 5 5", 6, Collections.nCopies(6, "assignments: 1").toArray(String[]::new));
	}

	@Test
	void backOffThatPausesTheContainer() {
		ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
		scheduler.initialize();
		try {
			both((instance) -> {
				instance.factory.setCommonErrorHandler(new DefaultErrorHandler(null, new FixedBackOff(50, 2),
						new ContainerPausingBackOffHandler(new ListenerContainerPauseService(null, scheduler))));
				instance.failAlways(1);
			}, "0 1 1 1 2 3 4 5", 6);
		}
		finally {
			scheduler.shutdown();
		}
	}

	@ParameterizedTest
	@CsvSource({ "true, 0 1 2 2 3 4 5", "false, 0 1 2 3 4 5" })
	void errorHandlerThatDoesNotAcknowledge(boolean seeksBack, String ran) {
		both((instance) -> {
			instance.factory.setCommonErrorHandler(new CommonErrorHandler() {
				@Override
				public boolean seeksAfterHandling() {
					return seeksBack;
				}

				@Override
				public boolean isAckAfterHandle() {
					return false;
				}

				@Override
				public void handleRemaining(Exception failure, List<ConsumerRecord<?, ?>> records,
						Consumer<?, ?> consumer, MessageListenerContainer container) {
					consumer.seek(new TopicPartition(instance.topic, 0), records.get(0).offset());
				}
			});
			instance.failOnce(2);
		}, ran, 6);
	}

	@Test
	void errorHandlerThatStopsTheContainerLeavesTheRecordUncommitted() {
		both((instance) -> {
			instance.factory.setCommonErrorHandler(new CommonContainerStoppingErrorHandler());
			instance.failAlways(5);
			noteStop(instance);
		}, "0 1 2 3 4 5", 5, "stopped");
	}

	@Test
	void errorOfTheListenerMethodStopsTheContainerAndCommitsNothing() {
		both((instance) -> {
			instance.onCall = (call) -> {
				throw new NoClassDefFoundError();
			};
			noteStop(instance);
		}, "", 0, "stopped");
	}

	@Test
	void errorOfTheWorkStopsTheContainer() {
		both((instance) -> {
			instance.topic = this.broker.numbers(1, 1);
			instance.work = (number) -> {
				throw new NoClassDefFoundError();
			};
			noteStop(instance);
		}, "0", 0, "stopped");
	}

	@Test
	void deadLetters() {
		both((instance) -> {
			instance.factory.setCommonErrorHandler(new DefaultErrorHandler(
					new DeadLetterPublishingRecoverer(this.broker.template(),
							(record, failure) -> new TopicPartition(instance.group + "-dead", 0)),
					new FixedBackOff(0, 1)));
			instance.failAlways(3);
			noteOutput(instance, "dead");
		}, "0 1 2 3 3 4 5", 6, "3 java.lang.IllegalStateException");
	}

	@Test
	void replies() {
		both((instance) -> {
			instance.reply = (number) -> "re " + number;
			instance.recoverAfter(0, 0);
			instance.failAlways(1, 2, 3);
			noteOutput(instance, "replies");
		}, "0 1 2 3 4 5", 6, "re 0", "re 4", "re 5", "1 IllegalStateException", "2 IllegalStateException",
				"3 IllegalStateException");
	}

	@Test
	void retryTopics() {
		both((instance) -> {
			instance.topic = this.broker.newNumbers(1, 3);
			this.broker.createTopic(instance.topic + "-retry", 1);
			this.broker.createTopic(instance.topic + "-dlt", 1);
			instance.failAlways(1);
			instance.customizer = (runner) -> runner.withBean("deadLetters", Listeners.DeadLetters.class)
				.withBean(RetryTopicConfiguration.class,
						() -> RetryTopicConfigurationBuilder.newInstance()
							.maxAttempts(2)
							.fixedBackOff(300)
							.doNotAutoCreateRetryTopics()
							.dltHandlerMethod("deadLetters", "on")
							.create(this.broker.template()));
		}, "0 1 1 2", 3, "dead letter 1");
	}

	@Test
	void filterOfDuplicatesDoesNotHideAFailure() {
		both((instance) -> {
			Set<Long> seen = new HashSet<>(Set.of(0L, 5L));
			instance.factory.setRecordFilterStrategy((record) -> !seen.add(record.offset()));
			instance.recoverAfter(0, 0);
			instance.failAlways(2);
		}, "1 2 3 4", 6, "2 IllegalStateException");
	}

	@Test
	void interceptorThatSkipsDuplicatesDoesNotHideAFailure() {
		both((instance) -> {
			Set<Long> seen = new HashSet<>(Set.of(0L, 5L));
			instance.factory.setRecordInterceptor((record, consumer) -> seen.add(record.offset()) ? record : null);
			instance.recoverAfter(0, 0);
			instance.failAlways(2);
		}, "1 2 3 4", 6, "2 IllegalStateException");
	}

	@Test
	void listenerAndErrorHandlerSeeTheTenantOfTheirOwnRecord() {
		both((instance) -> {
			instance.factory.setRecordInterceptor(new RecordInterceptor<>() {
				@Override
				public ConsumerRecord<String, String> intercept(ConsumerRecord<String, String> record,
						Consumer<String, String> consumer) {
					tenant.set("t" + record.value());
					return record;
				}

				@Override
				public void failure(ConsumerRecord<String, String> record, Exception failure,
						Consumer<String, String> consumer) {
					instance.notes.add("failure " + tenant.get());
				}

				@Override
				public void afterRecord(ConsumerRecord<String, String> record, Consumer<String, String> consumer) {
					tenant.remove();
				}
			});
			instance.factory.setCommonErrorHandler(new DefaultErrorHandler(
					(record, failure) -> instance.notes.add("recovered " + tenant.get()), new FixedBackOff(0, 0)));
			instance.onCall = (call) -> instance.notes.add(call.number() + tenant.get());
			instance.work = (number) -> {
				// Keeps the queue full until the last two records have had to wait.
				Instance.soon().until(() -> !instance.tied || !instance.pauseEvents.isEmpty());
				Assert.state(number != 1, "Bad order");
			};
		}, "0 1 2 3 4 5", 6, "0t0", "1t1", "2t2", "3t3", "4t4", "5t5", "failure t1", "recovered t1");
	}

	@Test
	void errorHandlerOfTheListenerComesFirst() {
		both((instance) -> {
			instance.listenerErrorHandler = (message, failure) -> {
				instance.notes.add("handled " + message.getPayload());
				if (message.getPayload().equals("4")) {
					throw failure;
				}
				return null;
			};
			instance.recoverAfter(0, 0);
			instance.failAlways(1, 4);
		}, "0 1 2 3 4 5", 6, "handled 1", "handled 4", "4 IllegalStateException");
	}

	@Test
	void observationsSeeFailuresAndAllEnd() {
		AtomicInteger open = new AtomicInteger();
		both((instance) -> {
			ObservationRegistry registry = ObservationRegistry.create();
			registry.observationConfig().observationHandler(new ObservationHandler<>() {
				@Override
				public boolean supportsContext(Observation.Context context) {
					return true;
				}

				@Override
				public void onStart(Observation.Context context) {
					open.incrementAndGet();
				}

				@Override
				public void onStop(Observation.Context context) {
					open.decrementAndGet();
					if (context.getError() != null) {
						instance.notes.add("observed " + Instance.causeOf(context.getError()));
					}
				}
			});
			instance.factory.getContainerProperties().setObservationEnabled(true);
			instance.factory.getContainerProperties().setObservationRegistry(registry);
			instance.failOnce(2);
		}, "0 1 2 2 3 4 5", 6, "observed IllegalStateException");
		assertThat(open).hasValue(0);
	}

	@Test
	void recordThatCannotBeReadIsFetchedAgainAndThenRecovered() {
		both((instance) -> {
			AtomicBoolean registryDown = new AtomicBoolean(true);
			instance.deserializer = (topic, data) -> {
				String value = new String(data, StandardCharsets.UTF_8);
				Assert.state(!value.equals("1") || !registryDown.getAndSet(false), "The schema registry is down");
				Assert.isTrue(!value.equals("5"), "Not an order");
				return value;
			};
			instance.recoverAfter(1, 0).removeClassification(DeserializationException.class);
		}, "0 1 2 3 4", 6, "5 IllegalArgumentException");
	}

	@Test
	void seeksOnAssignmentAndFromTheListener() {
		both((instance) -> instance.seekAware = new ConsumerSeekAware() {
			@Override
			public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
				callback.seek(instance.topic, 0, 2);
			}

			@Override
			public void registerSeekCallback(ConsumerSeekCallback callback) {
				AtomicBoolean sought = new AtomicBoolean();
				instance.onCall = (call) -> {
					if (call.number() == 5 && !sought.getAndSet(true)) {
						callback.seek(instance.topic, 0, 4);
					}
				};
			}
		}, "2 3 4 4 5 5", 6);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void seekPassesARecordThatIsRetriedForEver(boolean toEnd) {
		both((instance) -> {
			instance.topic = this.broker.numbers(1, 1);
			DefaultErrorHandler handler = instance.recoverAfter(Integer.MAX_VALUE, 0);
			instance.failAlways(0);
			instance.seekAware = new ConsumerSeekAware() {
				@Override
				public void registerSeekCallback(ConsumerSeekCallback callback) {
					handler.setRetryListeners((record, failure, attempt) -> {
						if (attempt == 3 && toEnd) {
							callback.seekToEnd(instance.topic, 0);
						}
						else if (attempt == 3) {
							callback.seek(instance.topic, 0, 1);
						}
					});
				}
			};
			instance.factory.getContainerProperties().setIdleEventInterval(50L);
			noteEvent(instance, ListenerContainerIdleEvent.class, (idle) -> (instance.ran.size() >= 3) ? "idle" : null);
		}, "0 0 0", 0, "idle");
	}

	@Test
	void offsetsWithGapsFromTransactions() throws Exception {
		String topic = this.broker.createTopic(this.broker.newName(), 1);
		try (var producer = new KafkaProducer<>(
				Map.of("bootstrap.servers", this.broker.address(), "transactional.id", topic), new StringSerializer(),
				new StringSerializer())) {
			producer.initTransactions();
			// Each transaction's marker takes an offset too.
			for (int number = 0; number < 4; number++) {
				producer.beginTransaction();
				producer.send(new ProducerRecord<>(topic, Integer.toString(number))).get();
				if (number == 1) {
					producer.abortTransaction();
				}
				else {
					producer.commitTransaction();
				}
			}
		}
		both((instance) -> {
			instance.topic = topic;
			instance.consumerConfig.put("isolation.level", "read_committed");
			instance.recoverAfter(1, 0);
			instance.failAlways(2);
		}, "0 2 2 3", 7, "4 IllegalStateException");
	}

	private static void noteStop(Instance instance) {
		noteEvent(instance, ConsumerStoppedEvent.class, (event) -> "stopped");
	}

	/** Notes the first event of a type for which there is a note. */
	private static <E> void noteEvent(Instance instance, Class<E> type, Function<E, String> describe) {
		instance.customizer = (runner) -> runner
			.withInitializer((context) -> context.addApplicationListener((event) -> {
				String note = type.isInstance(event) ? describe.apply(type.cast(event)) : null;
				if (note != null && instance.notes.isEmpty()) {
					instance.notes.add(note);
				}
			}));
	}

	private void noteOutput(Instance instance, String suffix) {
		this.broker.createTopic(instance.group + "-" + suffix, 1);
		instance.customizer = (runner) -> runner.withPropertyValues("output=" + suffix)
			.withBean(Listeners.Output.class);
	}

	/**
	 * Runs both applications side by side, and checks them again once they have stopped.
	 */
	private void both(java.util.function.Consumer<Instance> setUp, String ran, long committed, String... notes) {
		Instance untied = new Instance(this.broker);
		Instance tied = new Instance(this.broker);
		setUp.accept(untied);
		setUp.accept(tied);
		Result expected = new Result(ran, committed, Stream.of(notes).sorted().toList());
		Runnable check = () -> {
			assertThat(Result.of(untied)).as("untied").isEqualTo(expected);
			assertThat(Result.of(tied)).as("tied").isEqualTo(expected);
		};
		untied.untied().run((first) -> tied.tied(this.app, this.tiedListener).run((second) -> {
			assertThat(first).hasNotFailed();
			assertThat(second).hasNotFailed();
			Instance.soon().untilAsserted(check::run);
		}));
		check.run();
	}

	private record Result(String ran, long committed, List<String> notes) {

		static Result of(Instance instance) {
			return new Result(
					List.copyOf(instance.ran).stream().sorted().map(String::valueOf).collect(Collectors.joining(" ")),
					instance.committed(), instance.notes.stream().sorted().toList());
		}

	}

}
