package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.adapter.kafka.KafkaTies;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

/** Auto-configuration for the listeners under {@code backpressure.kafka.listeners}. */
@AutoConfiguration(after = BackpressureAutoConfiguration.class)
@ConditionalOnClass(name = StartupCheck.KAFKA_REGISTRY)
@ConditionalOnBean(QueueRegistry.class)
@ImportRuntimeHints(KafkaTies.Hints.class)
public final class BackpressureKafkaAutoConfiguration {

	@Bean
	KafkaTies backpressureKafkaTies(BackpressureConfiguration configuration, ListableBeanFactory beans) {
		return new KafkaTies(configuration.properties().kafka().listeners().keySet(), PropertyKey::uniform,
				configuration.watermarks(), beans);
	}

	@Bean
	KafkaListenerTies backpressureKafkaListenerTies(BackpressureConfiguration configuration, QueueRegistry queues,
			KafkaTies ties, ObjectProvider<KafkaListenerEndpointRegistry> registries) {
		return new KafkaListenerTies(configuration, queues, ties, registries);
	}

}
