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

	private final Map<PendingRecord, Throwable> waiting = new TreeMap<>(PendingRecord.POLL_ORDER);

	private final Map<PartitionOffsets, PendingRecord> retrying = new HashMap<>();

	private final Tie tie;

	private final Consumer<?, ?> consumer;

	Failures(Tie tie, Consumer<?, ?> consumer) {
		this.tie = tie;
		this.consumer = consumer;
	}

	void add(PendingRecord pending, Throwable failure) {
		this.waiting.put(pending, failure);
	}

	boolean isEmpty() {
		return this.waiting.isEmpty();
	}

	/** Lets the next failure of the partition have its turn. */
	void finished(PendingRecord pending) {
		this.retrying.remove(pending.offsets(), pending);
	}

	void forgetRevoked() {
		this.waiting.keySet().removeIf((pending) -> pending.offsets().isRevoked());
		this.retrying.keySet().removeIf(PartitionOffsets::isRevoked);
	}

	/** Handles the failures whose turn it is, and returns the records to try again. */
	List<PendingRecord> handle() {
		List<PendingRecord> retries = new ArrayList<>();
		for (PendingRecord pending : List.copyOf(this.waiting.keySet())) {
			if (!this.retrying.computeIfAbsent(pending.offsets(), (offsets) -> pending).equals(pending)) {
				continue;
			}
			if (recover(pending.record(), Objects.requireNonNull(this.waiting.remove(pending)))) {
				finished(pending);
				pending.offsets().finish(pending.sequence());
			}
			else {
				retries.add(pending);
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
