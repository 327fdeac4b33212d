package io.github.backpressure.internal.adapter.kafka;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import reactor.core.publisher.Mono;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.event.ConsumerPausedEvent;
import org.springframework.kafka.event.ConsumerResumedEvent;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.scheduling.annotation.Async;

/** The forms that an {@link Instance}'s listener can take. */
final class Listeners {

	private Listeners() {
	}

	@EnableKafka
	static class Enabled {

	}

	abstract static class Base implements ConsumerSeekAware {

		@Autowired
		Instance instance;

		void called(String value, Integer attempt, Consumer<?, ?> consumer) {
			this.instance.onCall.accept(new Instance.Call(Integer.parseInt(value), attempt, consumer));
		}

		@Override
		public void registerSeekCallback(ConsumerSeekCallback callback) {
			this.instance.seekAware.registerSeekCallback(callback);
		}

		@Override
		public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
			this.instance.seekAware.onPartitionsAssigned(assignments, callback);
		}

		@EventListener(ConsumerPausedEvent.class)
		void paused() {
			this.instance.pauseEvents.add("pause");
		}

		@EventListener(ConsumerResumedEvent.class)
		void resumed() {
			this.instance.pauseEvents.add("resume");
		}

	}

	static class Synchronous extends Base {

		@KafkaListener(id = "orders", idIsGroup = false, topics = "${topic}", errorHandler = "${error-handler:}")
		@SendTo("${group}-replies")
		String on(String value, @Header(name = KafkaHeaders.DELIVERY_ATTEMPT, required = false) Integer attempt,
				Consumer<?, ?> consumer,
				@Header(name = KafkaHeaders.ACKNOWLEDGMENT, required = false) Acknowledgment acknowledgment)
				throws Exception {
			called(value, attempt, consumer);
			String reply = this.instance.process(value);
			if (acknowledgment != null) {
				acknowledgment.acknowledge();
			}
			return reply;
		}

	}

	static class ToFuture extends Base {

		@Autowired
		Jobs jobs;

		@KafkaListener(id = "orders", idIsGroup = false, topics = "${topic}", errorHandler = "${error-handler:}")
		@SendTo("${group}-replies")
		CompletableFuture<String> on(String value,
				@Header(name = KafkaHeaders.DELIVERY_ATTEMPT, required = false) Integer attempt,
				Consumer<?, ?> consumer, Acknowledgment acknowledgment) throws Exception {
			called(value, attempt, consumer);
			// Too early, and so ignored.
			acknowledgment.acknowledge();
			CompletableFuture<String> obstacle = this.instance.obstacle.apply(Integer.valueOf(value));
			return (obstacle != null) ? obstacle
					: this.instance.derived(this.jobs.run(() -> this.instance.process(value)));
		}

	}

	static class ToMono extends Base {

		@Autowired
		Jobs jobs;

		@KafkaListener(id = "orders", idIsGroup = false, topics = "${topic}", errorHandler = "${error-handler:}")
		Mono<String> on(String value, @Header(name = KafkaHeaders.DELIVERY_ATTEMPT, required = false) Integer attempt,
				Consumer<?, ?> consumer) {
			called(value, attempt, consumer);
			return Mono.fromCallable(() -> this.jobs.run(() -> this.instance.process(value))).flatMap(Mono::fromFuture);
		}

	}

	static class ToChannel extends Base {

		@Autowired
		Channel<String, String> channel;

		@KafkaListener(id = "orders", idIsGroup = false, topics = "${topic}", errorHandler = "${error-handler:}")
		CompletableFuture<?> on(String value,
				@Header(name = KafkaHeaders.DELIVERY_ATTEMPT, required = false) Integer attempt,
				Consumer<?, ?> consumer) {
			called(value, attempt, consumer);
			return this.instance.derive.apply(this.channel.trySend(value).completion());
		}

	}

	static class Jobs {

		@Async("work")
		CompletableFuture<String> run(Callable<String> job) throws Exception {
			return CompletableFuture.completedFuture(job.call());
		}

	}

	static class WorkChannel {

		@Bean
		Channel<String, String> work(Channels channels, Instance instance) {
			return channels.named("work", String.class).build((value, attempt) -> instance.process(value));
		}

	}

	static class DeadLetters {

		@Autowired
		Instance instance;

		void on(String value) {
			this.instance.notes.add("dead letter " + value);
		}

	}

	/** Notes what the application has sent to the topic {@code <group>-<output>}. */
	static class Output {

		@Autowired
		Instance instance;

		@KafkaListener(topics = "${group}-${output}", groupId = "${group}-output")
		void on(String value, @Header(name = KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN, required = false) byte[] cause) {
			this.instance.notes.add((cause != null) ? value + " " + new String(cause, StandardCharsets.UTF_8) : value);
		}

	}

}
