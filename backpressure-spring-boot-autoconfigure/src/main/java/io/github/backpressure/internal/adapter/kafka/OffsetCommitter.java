package io.github.backpressure.internal.adapter.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;

import org.springframework.kafka.listener.LoggingCommitCallback;

/** Sends one consumer's committable offsets to the broker, on the consumer's thread. */
final class OffsetCommitter {

	/** Bounds both the rate of commits, and the finished work that a crash repeats. */
	private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private static final Log logger = LogFactory.getLog(OffsetCommitter.class);

	private final Tie tie;

	private final Consumer<?, ?> consumer;

	private final Map<TopicPartition, PartitionState> partitions;

	private long lastCommitNanos = System.nanoTime() - INTERVAL_NANOS;

	OffsetCommitter(Tie tie, Consumer<?, ?> consumer, Map<TopicPartition, PartitionState> partitions) {
		this.tie = tie;
		this.consumer = consumer;
		this.partitions = partitions;
	}

	/** Commits if the interval has passed. What fails is tried again after the next. */
	void commitPeriodically() {
		if (System.nanoTime() - this.lastCommitNanos < INTERVAL_NANOS || committable().isEmpty()) {
			return;
		}
		this.lastCommitNanos = System.nanoTime();
		try {
			if (this.tie.syncCommits()) {
				commitSync();
			}
			else {
				commitAsync(Objects.requireNonNullElseGet(
						this.tie.container().getContainerProperties().getCommitCallback(), LoggingCommitCallback::new));
			}
		}
		catch (RebalanceInProgressException ex) {
			logger.debug("The commit waits for a rebalance", ex);
		}
		catch (CommitFailedException | RetriableException ex) {
			warn(ex);
		}
	}

	/** Commits before partitions are given up, which a failure must not prevent. */
	void commitFinally() {
		try {
			try {
				commitSync();
			}
			catch (WakeupException ex) {
				// The wake-up was meant for a poll, and is now used up.
				commitSync();
			}
		}
		catch (KafkaException ex) {
			warn(ex);
		}
	}

	void commitAsync(OffsetCommitCallback callback) {
		Map<TopicPartition, OffsetAndMetadata> offsets = committable();
		// The 'consumer' group protocol reports null for a commit of no offsets.
		this.consumer.commitAsync(offsets, (reported, failure) -> {
			if (failure == null) {
				committed(offsets);
			}
			callback.onComplete(offsets, failure);
		});
	}

	private void commitSync() {
		Map<TopicPartition, OffsetAndMetadata> offsets = committable();
		if (!offsets.isEmpty()) {
			// The container has set the timeout by the time that it polls.
			this.consumer.commitSync(offsets, this.tie.container().getContainerProperties().getSyncCommitTimeout());
			committed(offsets);
		}
	}

	private Map<TopicPartition, OffsetAndMetadata> committable() {
		Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
		this.partitions.forEach((partition, state) -> {
			OffsetAndMetadata offset = state.committable();
			if (offset != null) {
				offsets.put(partition, offset);
			}
		});
		return offsets;
	}

	private void committed(Map<TopicPartition, OffsetAndMetadata> offsets) {
		offsets.forEach((partition, offset) -> {
			PartitionState state = this.partitions.get(partition);
			if (state != null) {
				state.committed(offset.offset());
			}
		});
	}

	private void warn(KafkaException failure) {
		logger.warn("Listener '" + this.tie.container().getListenerId() + "' could not commit " + committable()
				+ ", so finished records may run again", failure);
	}

}
