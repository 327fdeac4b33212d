package io.github.backpressure.kafka;

import java.util.Map;

import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** A real broker on loopback, and what a test asks of it. */
final class Broker implements AutoCloseable {

	private final EmbeddedKafkaBroker broker = new EmbeddedKafkaKraftBroker(1, 1)
		.brokerProperties(Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));

	private final Admin admin;

	Broker() {
		this.broker.afterPropertiesSet();
		this.admin = Admin.create(Map.of("bootstrap.servers", address()));
	}

	String address() {
		return this.broker.getBrokersAsString();
	}

	/** Creates a topic with the numbers from 0, dealt out to its partitions. */
	void fill(String topic, int partitions, int records) {
		this.broker.addTopics(new NewTopic(topic, partitions, (short) 1));
		try (var producer = new KafkaProducer<>(Map.of("bootstrap.servers", address()), new StringSerializer(),
				new StringSerializer())) {
			for (int i = 0; i < records; i++) {
				producer.send(new ProducerRecord<>(topic, i % partitions, null, Integer.toString(i)));
			}
		}
	}

	/** Returns how many records a group has committed, over all partitions. */
	long committed(String group) throws Exception {
		return this.admin.listConsumerGroupOffsets(group)
			.partitionsToOffsetAndMetadata()
			.get()
			.values()
			.stream()
			.mapToLong((offset) -> offset.offset())
			.sum();
	}

	@Override
	public void close() {
		this.admin.close();
		this.broker.destroy();
	}

}
