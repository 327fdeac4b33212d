package io.github.backpressure.kafka;

import java.util.Collection;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Gives a record that fails before the listener, as in deserialization, its place in the
 * {@link RecordDispatcher}. Left to itself, the container would commit it once recovered,
 * and with it all unfinished work before it.
 */
final class TiedErrorHandler implements CommonErrorHandler {

	private final TiedListener listener;

	private final CommonErrorHandler target;

	TiedErrorHandler(TiedListener listener, CommonErrorHandler target) {
		this.listener = listener;
		this.target = target;
	}

	@Override
	@SuppressWarnings("unchecked") // The dispatcher never looks at a key or a value.
	public boolean handleOne(Exception failure, ConsumerRecord<?, ?> record, Consumer<?, ?> consumer,
			MessageListenerContainer container) {
		this.listener.dispatcher(consumer).accept((ConsumerRecord<Object, Object>) record, null, failure);
		return true;
	}

	@Override
	public boolean isAckAfterHandle() {
		return false;
	}

	@Override
	public void handleOtherException(Exception failure, Consumer<?, ?> consumer, MessageListenerContainer container,
			boolean batchListener) {
		this.target.handleOtherException(failure, consumer, container, batchListener);
	}

	@Override
	public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions,
			Runnable publishPause) {
		this.target.onPartitionsAssigned(consumer, partitions, publishPause);
	}

	@Override
	public void clearThreadState() {
		this.target.clearThreadState();
	}

}
