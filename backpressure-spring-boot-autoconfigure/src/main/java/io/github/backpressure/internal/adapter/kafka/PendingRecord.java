package io.github.backpressure.internal.adapter.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A record that is to be delivered to the container.
 *
 * @param fetched the record as the broker sent it
 * @param accepted the record as it passed the interceptor and the filter, if its work was
 * then refused or has failed; null at the start of an attempt
 * @param failure what its work has failed with, which this delivery only raises
 */
record PendingRecord(ConsumerRecord<Object, Object> fetched, @Nullable ConsumerRecord<Object, Object> accepted,
		@Nullable Throwable failure) {

	PendingRecord(ConsumerRecord<Object, Object> fetched) {
		this(fetched, null, null);
	}

	long offset() {
		return this.fetched.offset();
	}

	/** Returns a copy, because the container adds headers at each delivery. */
	ConsumerRecord<Object, Object> copy() {
		ConsumerRecord<Object, Object> record = this.fetched;
		return new ConsumerRecord<>(record.topic(), record.partition(), record.offset(), record.timestamp(),
				record.timestampType(), record.serializedKeySize(), record.serializedValueSize(), record.key(),
				record.value(), new RecordHeaders(record.headers().toArray()), record.leaderEpoch());
	}

}
