package io.github.backpressure.internal.adapter.kafka;

import java.util.Objects;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.adapter.AbstractDelegatingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Runs each call of a container's listener through the consumer's
 * {@link RecordDispatcher}. It hides that the listener returns futures, since the
 * container's own support for them acknowledges a future that has failed, and pauses
 * after each poll until all of it is done.
 */
final class TiedListener extends AbstractDelegatingMessageListenerAdapter<MessageListener<Object, Object>>
		implements AcknowledgingConsumerAwareMessageListener<Object, Object> {

	private final MessageListener<Object, Object> unfiltered;

	TiedListener(MessageListener<Object, Object> listener, MessageListener<Object, Object> unfiltered) {
		super(listener);
		this.unfiltered = unfiltered;
	}

	@Override
	public boolean isAsyncReplies() {
		return false;
	}

	@Override
	public void onMessage(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		// A filter of duplicates would discard a record that it has accepted before.
		TiedConsumer.dispatcherOf(Objects.requireNonNull(consumer))
			.call(record,
					(call) -> (call.isAccepted() ? this.unfiltered : getDelegate()).onMessage(record, call, consumer));
	}

}
