package io.github.backpressure.autoconfigure;

import io.github.backpressure.internal.kafka.KafkaTies;
import io.github.backpressure.internal.pressure.Watermarks;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

/** Auto-configuration for the listeners under {@code backpressure.kafka.listeners}. */
@AutoConfiguration(after = BackpressureAutoConfiguration.class)
@ConditionalOnBean(QueueRegistry.class)
public final class BackpressureKafkaAutoConfiguration {

	private static final String REGISTRY = "org.springframework.kafka.config.KafkaListenerEndpointRegistry";

	@Bean
	@ConditionalOnMissingClass(REGISTRY)
	SmartInitializingSingleton backpressureKafkaCheck(BackpressureConfiguration configuration) {
		return () -> {
			if (!configuration.properties().kafka().listeners().isEmpty()) {
				throw configuration.binder()
					.invalid("needs org.springframework.kafka:spring-kafka on the class path",
							KafkaListenerTies.LISTENERS);
			}
		};
	}

	@Configuration(proxyBeanMethods = false)
	@ConditionalOnClass(name = REGISTRY)
	@ImportRuntimeHints(KafkaTies.Hints.class)
	static class ListenersConfiguration {

		@Bean
		KafkaTies backpressureKafkaTies(BackpressureConfiguration configuration, Watermarks watermarks,
				ListableBeanFactory beans) {
			return new KafkaTies(configuration.properties().kafka().listeners().keySet(), PropertyKey::uniform,
					watermarks, beans);
		}

		@Bean
		KafkaListenerTies backpressureKafkaListenerTies(BackpressureConfiguration configuration, QueueRegistry queues,
				KafkaTies ties, ObjectProvider<KafkaListenerEndpointRegistry> registries) {
			return new KafkaListenerTies(configuration, queues, ties, registries);
		}

	}

}
