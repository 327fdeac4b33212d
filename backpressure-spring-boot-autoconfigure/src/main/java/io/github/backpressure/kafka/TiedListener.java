package io.github.backpressure.kafka;

import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.listener.AcknowledgingConsumerAwareMessageListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.support.Acknowledgment;

/**
 * Takes a container's callbacks to the {@link RecordDispatcher} of the consumer that
 * makes them.
 */
final class TiedListener implements AcknowledgingConsumerAwareMessageListener<Object, Object>,
		RecordInterceptor<Object, Object>, ConsumerSeekAware {

	private static final Log logger = LogFactory.getLog(TiedListener.class);

	private final Map<Thread, RecordDispatcher> dispatchers = new ConcurrentHashMap<>();

	private final Tie tie;

	private final ConsumerSeekAware seekAware;

	TiedListener(Tie tie) {
		this.tie = tie;
		this.seekAware = (ConsumerSeekAware) tie.listener();
	}

	RecordDispatcher dispatcher(Consumer<?, ?> consumer) {
		return this.dispatchers.computeIfAbsent(Thread.currentThread(),
				(thread) -> new RecordDispatcher(this.tie, consumer));
	}

	@Override
	public void onMessage(ConsumerRecord<Object, Object> record, @Nullable Acknowledgment acknowledgment,
			@Nullable Consumer<?, ?> consumer) {
		dispatcher(Objects.requireNonNull(consumer)).accept(record, acknowledgment, null);
	}

	@Override
	public ConsumerRecord<Object, Object> intercept(ConsumerRecord<Object, Object> record,
			Consumer<Object, Object> consumer) {
		return record;
	}

	/** The one callback that a paused consumer still makes on its own thread. */
	@Override
	public void clearThreadState(Consumer<?, ?> consumer) {
		try {
			dispatcher(consumer).afterPoll();
		}
		catch (RuntimeException ex) {
			// The container calls this from a finally block, where a throw would end it.
			logger.error("Could not feed queue '" + this.tie.queue().name() + "'; trying again", ex);
		}
	}

	@Override
	public void onPartitionsRevoked(@Nullable Collection<TopicPartition> partitions) {
		RecordDispatcher dispatcher = this.dispatchers.get(Thread.currentThread());
		if (dispatcher != null && partitions != null) {
			dispatcher.revoke(partitions);
		}
		this.seekAware.onPartitionsRevoked(partitions);
	}

	@Override
	public void unregisterSeekCallback() {
		this.dispatchers.remove(Thread.currentThread());
		this.seekAware.unregisterSeekCallback();
	}

	@Override
	public void registerSeekCallback(ConsumerSeekCallback callback) {
		this.seekAware.registerSeekCallback(callback);
	}

	@Override
	public void onPartitionsAssigned(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
		this.seekAware.onPartitionsAssigned(assignments, callback);
	}

	@Override
	public void onIdleContainer(Map<TopicPartition, Long> assignments, ConsumerSeekCallback callback) {
		this.seekAware.onIdleContainer(assignments, callback);
	}

	@Override
	public void onFirstPoll() {
		this.seekAware.onFirstPoll();
	}

}
