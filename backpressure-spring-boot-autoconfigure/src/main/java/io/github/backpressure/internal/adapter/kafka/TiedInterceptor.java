package io.github.backpressure.internal.adapter.kafka;

import java.lang.reflect.Method;
import java.util.Objects;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.CompositeRecordInterceptor;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps the application's interceptor from skipping a record that it has accepted, when
 * the record comes back because its work was refused or has failed.
 */
final class TiedInterceptor extends CompositeRecordInterceptor<Object, Object> {

	/** Public in Spring for Apache Kafka 4, and protected in 3. */
	static final Method GETTER = Objects
		.requireNonNull(ReflectionUtils.findMethod(AbstractMessageListenerContainer.class, "getRecordInterceptor"));

	private TiedInterceptor(RecordInterceptor<Object, Object> target) {
		super(target);
	}

	@SuppressWarnings("unchecked") // Keys and values only pass through.
	static void wrapInterceptorOf(AbstractMessageListenerContainer<Object, Object> container) {
		ReflectionUtils.makeAccessible(GETTER);
		var target = (RecordInterceptor<Object, Object>) ReflectionUtils.invokeMethod(GETTER, container);
		if (target != null) {
			container.setRecordInterceptor(new TiedInterceptor(target));
		}
	}

	@Override
	public @Nullable ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
			Consumer<Object, Object> consumer) {
		ConsumerRecord<Object, Object> intercepted = super.intercept(record, consumer);
		return (intercepted != null) ? intercepted : TiedConsumer.dispatcherOf(consumer).acceptedRecord();
	}

}
