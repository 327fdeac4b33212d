package com.example.consumer.kafka;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import com.example.consumer.Check;
import com.example.consumer.Jobs;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.async.TaskRefusedException;
import io.micrometer.core.instrument.MeterRegistry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.utils.KafkaTestUtils;
import org.springframework.stereotype.Component;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** A listener that waits for the full executor, and loses nothing to a failed future. */
@Component
@Lazy(false)
class KafkaCheck implements Check {

	private static final int RECORDS = 5;

	private final List<String> done = new CopyOnWriteArrayList<>();

	private final AtomicBoolean dropped = new AtomicBoolean();

	private final Jobs jobs;

	private final ApplicationContext context;

	KafkaCheck(Jobs jobs, ApplicationContext context) {
		this.jobs = jobs;
		this.context = context;
	}

	@KafkaListener(id = "orders", topics = "orders")
	CompletableFuture<?> on(String order) throws InterruptedException {
		if (this.dropped.compareAndSet(false, true)) {
			return CompletableFuture.failedFuture(new TaskRefusedException("work", RefusalReason.DROPPED, "Dropped"));
		}
		return this.jobs.work(new CountDownLatch(0)).thenRun(() -> this.done.add(order));
	}

	@Override
	public void whileFull() {
		try (var producer = new KafkaProducer<>(Map.of("bootstrap.servers", broker()), new StringSerializer(),
				new StringSerializer())) {
			IntStream.range(0, RECORDS).forEach((i) -> producer.send(new ProducerRecord<>("orders", "order " + i)));
		}
		MessageListenerContainer container = this.context.getBean(KafkaListenerEndpointRegistry.class)
			.getListenerContainer("orders");
		await().until(() -> !container.getAssignedPartitions().isEmpty()
				&& container.getContainerFor("orders", 0).isContainerPaused());
		assertThat(this.dropped).isFalse();
		assertThat(this.context.getBean(MeterRegistry.class)
			.get("backpressure.queued")
			.tag("queue", "work")
			.gauge()
			.value()).isEqualTo(6);
	}

	@Override
	public void afterRecovery() {
		await().ignoreExceptions()
			.until(() -> KafkaTestUtils.getCurrentOffset(broker(), "orders", "orders", 0).offset() == RECORDS);
		assertThat(this.done).hasSize(RECORDS).doesNotHaveDuplicates();
	}

	private String broker() {
		return this.context.getBean(EmbeddedKafkaBroker.class).getBrokersAsString();
	}

}
