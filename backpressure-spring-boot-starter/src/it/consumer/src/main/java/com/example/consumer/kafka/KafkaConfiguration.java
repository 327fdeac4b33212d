package com.example.consumer.kafka;

import java.util.Map;

import org.apache.kafka.common.serialization.StringDeserializer;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;

/** A broker on loopback, and a container factory that is the same on both Boot lines. */
@Configuration(proxyBeanMethods = false)
@EnableKafka
class KafkaConfiguration {

	@Bean
	EmbeddedKafkaBroker broker() {
		return new EmbeddedKafkaKraftBroker(1, 1, "orders")
			.brokerProperties(Map.of("group.initial.rebalance.delay.ms", "0", "offsets.topic.num.partitions", "1"));
	}

	@Bean
	ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(EmbeddedKafkaBroker broker) {
		var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
		factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
				Map.of("bootstrap.servers", broker.getBrokersAsString(), "auto.offset.reset", "earliest"),
				new StringDeserializer(), new StringDeserializer()));
		return factory;
	}

}
