package io.github.backpressure.internal.adapter.kafka;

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
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistrar;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;
import org.springframework.util.ClassUtils;

import static org.assertj.core.api.Assertions.assertThat;

class KafkaStartupTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ConcurrentKafkaListenerContainerFactory<Object, Object> factory = new ConcurrentKafkaListenerContainerFactory<>();

	@ParameterizedTest
	@CsvSource({ "plain=work, return the work's CompletableFuture", "batch=work, take one record at a time",
			"mixed=work, listener 'mixed': its method 'number' returns no future",
			"by-hand=work, declare it with @KafkaListener",
			"oders=work, 'the ids are [batch, byHand, mixed, newOrders, plain]'",
			"new-orders=wrok, not among the queues [work]" })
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
	void fixingTransactionalOffsetsStopsStartUp() {
		this.factory.getContainerProperties().setFixTxOffsets(true);
		listeners("newOrders=work")
			.run((context) -> assertThat(TestApplication.failure(context)).contains("'newOrders'", "fixTxOffsets"));
	}

	@Test
	void replacedMessageListenerStopsStartUp() {
		this.factory.setContainerCustomizer(
				(container) -> container.setupMessageListener((MessageListener<Object, Object>) (record) -> {
				}));
		listeners("newOrders=work")
			.run((context) -> assertThat(TestApplication.failure(context)).contains("use a RecordInterceptor"));
	}

	@Test
	void containerWithAConsumerFactoryOfItsOwnStopsStartUp() {
		this.factory = new ConcurrentKafkaListenerContainerFactory<>() {
			@Override
			protected ConcurrentMessageListenerContainer<Object, Object> createContainerInstance(
					KafkaListenerEndpoint endpoint) {
				return new ConcurrentMessageListenerContainer<>(new DefaultKafkaConsumerFactory<>(Map.of()),
						new ContainerProperties("orders"));
			}
		};
		listeners("newOrders=work").run((context) -> assertThat(TestApplication.failure(context))
			.contains("use a ConcurrentKafkaListenerContainerFactory bean"));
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
				.isEqualTo(ContainerProperties.AckMode.RECORD);
			ContainerProperties other = registry.getListenerContainer("plain").getContainerProperties();
			assertThat(other.getAckMode()).isEqualTo(ContainerProperties.AckMode.BATCH);
			assertThat(other.getKafkaConsumerProperties()).isEmpty();
			assertThat(this.factory.getConsumerFactory()).isInstanceOf(DefaultKafkaConsumerFactory.class);
			assertThat(registry.getListenerContainer("newOrders").getGroupId()).isEqualTo("newOrders");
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
			.withUserConfiguration(Methods.class, Mixed.class);
	}

	@KafkaListener(id = "mixed", topics = "orders")
	static class Mixed {

		@KafkaHandler
		CompletableFuture<String> text(String value) {
			return CompletableFuture.completedFuture(value);
		}

		@KafkaHandler
		void number(Integer value) {
		}

	}

	@EnableKafka
	static class Methods implements KafkaListenerConfigurer {

		@Override
		public void configureKafkaListeners(KafkaListenerEndpointRegistrar registrar) {
			var endpoint = new MethodKafkaListenerEndpoint<String, String>();
			endpoint.setId("byHand");
			endpoint.setTopics("orders");
			endpoint.setBean(this);
			endpoint.setMethod(ClassUtils.getMethod(Object.class, "toString"));
			endpoint.setMessageHandlerMethodFactory(InvocableHandlerMethod::new);
			registrar.registerEndpoint(endpoint);
		}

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
