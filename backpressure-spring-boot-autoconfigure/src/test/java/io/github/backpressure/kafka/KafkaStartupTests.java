package io.github.backpressure.kafka;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.autoconfigure.BackpressureKafkaAutoConfiguration;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.transaction.KafkaTransactionManager;

import static org.assertj.core.api.Assertions.assertThat;

class KafkaStartupTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final ConcurrentKafkaListenerContainerFactory<Object, Object> factory = new ConcurrentKafkaListenerContainerFactory<>();

	@ParameterizedTest
	@CsvSource({ "plain=work, return the work's CompletableFuture", "batch=work, take one record at a time",
			"oders=work, 'the ids are [batch, newOrders, plain]'", "new-orders=wrok, not among the queues [work]" })
	void tieThatCannotKeepThePromiseStopsStartUp(String tie, String cause) {
		listeners(tie).run((context) -> assertThat(TestApplication.failure(context))
			.contains("backpressure.kafka.listeners.", cause));
	}

	@Test
	void transactionsStopStartUp() {
		this.factory.getContainerProperties()
			.setKafkaAwareTransactionManager(new KafkaTransactionManager<>(
					new DefaultKafkaProducerFactory<>(Map.of("transactional.id", "orders-"))));
		listeners("newOrders=work")
			.run((context) -> assertThat(TestApplication.failure(context)).contains("without a transaction manager"));
	}

	@Test
	void tieWithoutKafkaStopsStartUp() {
		runner("orders=work").withClassLoader(new FilteredClassLoader("org.springframework.kafka"))
			.run((context) -> assertThat(TestApplication.failure(context)).contains("spring-kafka on the class path"));
	}

	@Test
	void onlyTheTiedContainerIsChanged() {
		listeners("newOrders=work").run((context) -> {
			KafkaListenerEndpointRegistry registry = context.getBean(KafkaListenerEndpointRegistry.class);
			assertThat(registry.getListenerContainer("newOrders").getContainerProperties().getAckMode())
				.isEqualTo(ContainerProperties.AckMode.MANUAL);
			ContainerProperties other = registry.getListenerContainer("plain").getContainerProperties();
			assertThat(other.getAckMode()).isEqualTo(ContainerProperties.AckMode.BATCH);
			assertThat(other.getKafkaConsumerProperties()).isEmpty();
		});
	}

	private ApplicationContextRunner runner(String tie) {
		return this.app.with("executors.work=", "kafka.listeners." + tie)
			.withConfiguration(AutoConfigurations.of(BackpressureKafkaAutoConfiguration.class));
	}

	private ApplicationContextRunner listeners(String tie) {
		this.factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(Map.of()));
		this.factory.setAutoStartup(false);
		return runner(tie)
			.withBean("kafkaListenerContainerFactory", ConcurrentKafkaListenerContainerFactory.class,
					() -> this.factory)
			.withUserConfiguration(Listeners.class);
	}

	@EnableKafka
	static class Listeners {

		@KafkaListener(id = "newOrders", topics = "orders")
		CompletableFuture<String> future(String value) {
			return CompletableFuture.completedFuture(value);
		}

		@KafkaListener(id = "plain", topics = "orders")
		void plain(String value) {
		}

		@KafkaListener(id = "batch", topics = "orders", batch = "true")
		CompletableFuture<Integer> batch(List<String> values) {
			return CompletableFuture.completedFuture(values.size());
		}

	}

}
