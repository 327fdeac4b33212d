package io.github.backpressure.kafka;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.internal.pressure.Watermarks;

import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/**
 * What the consumers of one tied container share.
 *
 * @param container the container that the application sees
 * @param listener the listener that it had
 * @param errorHandler the error handler that it had
 * @param queue the queue that the listener feeds
 * @param watermarks where the consumers pause and resume
 */
record Tie(ConcurrentMessageListenerContainer<?, ?> container, MessageListener<Object, Object> listener,
		CommonErrorHandler errorHandler, ManagedQueue queue, Watermarks watermarks) {
}
