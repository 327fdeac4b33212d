package io.github.backpressure.internal.adapter.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The records of one partition from their fetch to their commit, for as long as the
 * partition is assigned. Used by the consumer's thread only.
 * <p>
 * A record is fetched, then delivered to the container, then running until its work ends.
 * It is due for another delivery if the work was refused or has failed, or if an error
 * handler asks for a retry. A commit covers all earlier offsets, so it stops at the first
 * record that is unacknowledged, running or due.
 * <p>
 * Spring's error handlers count the attempts of one record per partition, and would never
 * reach their limit if two records alternated. So while a record is being retried, no
 * other is delivered, as in a synchronous listener.
 */
final class PartitionState {

	private static final long NONE = Long.MAX_VALUE;

	private final Deque<ConsumerRecord<Object, Object>> fetched = new ArrayDeque<>();

	private final NavigableMap<Long, PendingRecord> due = new TreeMap<>();

	/** The number of runs by offset, which a seek back can make more than one. */
	private final NavigableMap<Long, Integer> running = new TreeMap<>();

	/** The lowest offset delivered since the container's last acknowledgment. */
	private long unacknowledged = NONE;

	/** The offset of the last record that went to the error handler. */
	private long retrying = NONE;

	/** The offset of a record whose retries a seek has ended. */
	private long abandoned = NONE;

	private @Nullable OffsetAndMetadata acknowledged;

	private long committed = NONE;

	private boolean paused;

	void add(List<ConsumerRecord<Object, Object>> records) {
		this.fetched.addAll(records);
	}

	/** Returns the offset of the first fetched record that was never delivered. */
	@Nullable Long firstFetched() {
		ConsumerRecord<Object, Object> first = this.fetched.peek();
		return (first != null) ? first.offset() : null;
	}

	/** Returns the record to deliver next. Only a failure needs no room in the queue. */
	@Nullable PendingRecord peek(boolean room) {
		PendingRecord next;
		if (isUnfinished(this.retrying)) {
			next = this.due.get(this.retrying);
		}
		else if (!this.due.isEmpty()) {
			next = this.due.firstEntry().getValue();
		}
		else {
			next = this.fetched.isEmpty() ? null : new PendingRecord(this.fetched.element());
		}
		return (next != null && !this.paused && (room || next.failure() != null)) ? next : null;
	}

	/**
	 * Notes that the container gets the record that {@link #peek} returned.
	 * @return whether it has had the record before
	 */
	boolean deliver(PendingRecord record) {
		long offset = record.offset();
		this.unacknowledged = Math.min(this.unacknowledged, offset);
		if (this.due.remove(offset) != null) {
			return true;
		}
		this.fetched.remove();
		// After a seek back, what was known of this offset is out of date.
		if (this.acknowledged != null && offset < this.acknowledged.offset()) {
			this.acknowledged = null;
		}
		if (offset <= this.abandoned) {
			this.abandoned = NONE;
		}
		return false;
	}

	void workStarted(long offset) {
		this.running.merge(offset, 1, Integer::sum);
	}

	void workEnded(long offset) {
		this.running.computeIfPresent(offset, (key, runs) -> (runs > 1) ? runs - 1 : null);
	}

	boolean hasUnfinished() {
		return !this.running.isEmpty() || !this.due.isEmpty();
	}

	private boolean isUnfinished(long offset) {
		return this.running.containsKey(offset) || this.due.containsKey(offset);
	}

	void redeliver(PendingRecord record) {
		if (record.offset() != this.abandoned) {
			this.due.put(record.offset(), record);
		}
	}

	void skip(long offset) {
		this.due.remove(offset);
	}

	/** Delivers no other record for as long as this one is running or due. */
	void retrying(long offset) {
		this.retrying = offset;
	}

	/**
	 * Follows a seek of the consumer. Work that has started still holds back the commit,
	 * and its first failure still reaches the error handler.
	 */
	void reposition() {
		this.fetched.clear();
		if (isUnfinished(this.retrying)) {
			skip(this.retrying);
			this.abandoned = this.retrying;
		}
		this.retrying = NONE;
	}

	boolean isPaused() {
		return this.paused;
	}

	void setPaused(boolean paused) {
		this.paused = paused;
	}

	/** Notes a commit that the container or the application has asked for. */
	void acknowledge(OffsetAndMetadata offset) {
		this.unacknowledged = NONE;
		if (this.acknowledged == null || offset.offset() >= this.acknowledged.offset()) {
			this.acknowledged = offset;
		}
	}

	/**
	 * Notes that the container polls again. Unless it has paused to retry from its own
	 * memory, it has skipped what it did not acknowledge, and a later record covers that.
	 */
	void polledAgain() {
		if (!this.paused && this.acknowledged != null && this.acknowledged.offset() - 1 > this.unacknowledged) {
			this.unacknowledged = NONE;
		}
	}

	/** Returns the offset that is safe to commit, unless it is committed already. */
	@Nullable OffsetAndMetadata committable() {
		OffsetAndMetadata wanted = this.acknowledged;
		if (wanted == null) {
			return null;
		}
		long unfinished = Math.min(this.unacknowledged, Math.min(firstKey(this.running), firstKey(this.due)));
		OffsetAndMetadata safe = (wanted.offset() <= unfinished) ? wanted
				: new OffsetAndMetadata(unfinished, wanted.metadata());
		return (safe.offset() != this.committed) ? safe : null;
	}

	void committed(long offset) {
		this.committed = offset;
	}

	private static long firstKey(NavigableMap<Long, ?> byOffset) {
		return byOffset.isEmpty() ? NONE : byOffset.firstKey();
	}

}
