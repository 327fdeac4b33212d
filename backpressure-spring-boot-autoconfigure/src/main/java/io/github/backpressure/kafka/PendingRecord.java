package io.github.backpressure.kafka;

import java.util.Comparator;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A polled record on its way through the queue, perhaps several times.
 *
 * @param sequence its place among the records that its consumer has polled
 * @param record the record
 * @param offsets the unfinished records of its partition
 * @param unreadable why it never reached the listener, if it did not
 */
record PendingRecord(long sequence, ConsumerRecord<Object, Object> record, PartitionOffsets offsets,
		@Nullable Exception unreadable) {

	static final Comparator<PendingRecord> POLL_ORDER = Comparator.comparingLong(PendingRecord::sequence);

}
