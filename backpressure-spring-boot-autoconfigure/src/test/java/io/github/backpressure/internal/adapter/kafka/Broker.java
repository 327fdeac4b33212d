package io.github.backpressure.internal.adapter.kafka;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.serialization.StringSerializer;

import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** A real broker on loopback, and what a test asks of it. */
final class Broker implements AutoCloseable {

	/** The size of each record's key, in bytes, which is nearly all of the record. */
	static final int KEY_SIZE = 500;

	private final EmbeddedKafkaBroker broker = new EmbeddedKafkaKraftBroker(1, 1)
		.brokerProperties(Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1",
				"transaction.state.log.num.partitions", "1", "transaction.state.log.replication.factor", "1",
				"transaction.state.log.min.isr", "1"));

	private final AtomicInteger names = new AtomicInteger();

	private final Map<List<Integer>, String> filled = new HashMap<>();

	private final Admin admin;

	private final DefaultKafkaProducerFactory<String, String> producers;

	Broker() {
		this.broker.afterPropertiesSet();
		this.admin = Admin.create(Map.of("bootstrap.servers", address()));
		// With more in flight, a batch can overtake one that a new partition has refused.
		this.producers = new DefaultKafkaProducerFactory<>(
				Map.of("bootstrap.servers", address(), "max.in.flight.requests.per.connection", 1),
				new StringSerializer(), new StringSerializer());
	}

	String address() {
		return this.broker.getBrokersAsString();
	}

	KafkaTemplate<String, String> template() {
		return new KafkaTemplate<>(this.producers);
	}

	String newName() {
		return "name" + this.names.incrementAndGet();
	}

	String createTopic(String name, int partitions) {
		join(this.admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all());
		return name;
	}

	/**
	 * Returns a topic, shared by tests, with the numbers from 0 dealt to its partitions.
	 */
	String numbers(int partitions, int records) {
		return this.filled.computeIfAbsent(List.of(partitions, records), (key) -> newNumbers(partitions, records));
	}

	String newNumbers(int partitions, int records) {
		String topic = createTopic(newName(), partitions);
		KafkaTemplate<String, String> template = template();
		IntStream.range(0, records)
			.mapToObj((i) -> template.send(topic, i % partitions, "k".repeat(KEY_SIZE), Integer.toString(i)))
			.toList()
			.forEach(CompletableFuture::join);
		return topic;
	}

	/** Returns the sum of a group's committed offsets in a topic. */
	long committed(String group, String topic) {
		return join(this.admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet()
			.stream()
			.filter((entry) -> entry.getKey().topic().equals(topic))
			.mapToLong((entry) -> entry.getValue().offset())
			.sum();
	}

	private static <T> T join(KafkaFuture<T> future) {
		return future.toCompletionStage().toCompletableFuture().join();
	}

	@Override
	public void close() {
		this.producers.destroy();
		this.admin.close();
		this.broker.destroy();
	}

}
