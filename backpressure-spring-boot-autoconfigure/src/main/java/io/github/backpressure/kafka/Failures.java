package io.github.backpressure.kafka;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaUtils;

/**
 * Shows work that has failed to the container's error handler, which retries or recovers
 * it as it would for a synchronous listener. The handler counts attempts for one record
 * of a partition at a time, and would never reach its limit if two took turns, so later
 * failures of a partition wait.
 */
final class Failures {

	private static final Log logger = LogFactory.getLog(Failures.class);

	private final Map<Delivery, Throwable> waiting = new TreeMap<>(Delivery.POLL_ORDER);

	private final Map<Lane, Delivery> retrying = new HashMap<>();

	private final Tie tie;

	private final Consumer<?, ?> consumer;

	Failures(Tie tie, Consumer<?, ?> consumer) {
		this.tie = tie;
		this.consumer = consumer;
	}

	void add(Delivery delivery, Throwable failure) {
		this.waiting.put(delivery, failure);
	}

	boolean isEmpty() {
		return this.waiting.isEmpty();
	}

	/** Lets the next failure of the partition have its turn. */
	void finished(Delivery delivery) {
		this.retrying.remove(delivery.lane(), delivery);
	}

	void forgetRevoked() {
		this.waiting.keySet().removeIf((delivery) -> delivery.lane().isRevoked());
		this.retrying.keySet().removeIf(Lane::isRevoked);
	}

	/** Handles the failures whose turn it is, and returns the records to try again. */
	List<Delivery> handle() {
		List<Delivery> retries = new ArrayList<>();
		for (Delivery delivery : List.copyOf(this.waiting.keySet())) {
			if (!this.retrying.computeIfAbsent(delivery.lane(), (lane) -> delivery).equals(delivery)) {
				continue;
			}
			if (recover(delivery.record(), Objects.requireNonNull(this.waiting.remove(delivery)))) {
				finished(delivery);
				delivery.lane().finish(delivery.sequence());
			}
			else {
				retries.add(delivery);
			}
		}
		return retries;
	}

	private boolean recover(ConsumerRecord<?, ?> record, Throwable cause) {
		MessageListenerContainer container = this.tie.container();
		CommonErrorHandler handler = this.tie.errorHandler();
		Exception failure = (cause instanceof ListenerExecutionFailedException wrapped) ? wrapped
				: new ListenerExecutionFailedException("Listener failed", container.getGroupId(), cause);
		try {
			if (!handler.seeksAfterHandling()) {
				return handler.handleOne(failure, record, this.consumer, container);
			}
			TopicPartition partition = new TopicPartition(record.topic(), record.partition());
			long position = this.consumer.position(partition);
			try {
				handler.handleRemaining(failure, List.of(record), this.consumer, container);
				return true;
			}
			finally {
				// The handler seeks back to retry, which would repeat all later records.
				this.consumer.seek(partition, position);
			}
		}
		catch (RuntimeException ex) {
			logger.debug("Record " + KafkaUtils.format(record) + " is not recovered yet", ex);
			return false;
		}
	}

}
