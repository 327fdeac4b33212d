package io.github.backpressure.kafka;

import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.Acknowledgment;

/**
 * The unfinished records of one partition, for as long as it is assigned. Work ends in
 * any order, but a commit covers every earlier offset, so a record is acknowledged only
 * once all before it are finished. Memory follows the unfinished records alone: each
 * keeps only the last acknowledgment of the finished ones that directly follow it.
 */
final class PartitionOffsets {

	private final NavigableMap<Long, Place> unfinished = new TreeMap<>();

	private boolean revoked;

	/** Adds a record; one that never reached the listener has no acknowledgment. */
	void add(long sequence, @Nullable Acknowledgment acknowledgment) {
		this.unfinished.put(sequence, new Place(acknowledgment));
	}

	void finish(long sequence) {
		Acknowledgment last = Objects.requireNonNull(this.unfinished.remove(sequence)).last();
		if (last == null) {
			return;
		}
		Long before = this.unfinished.lowerKey(sequence);
		if (before != null) {
			this.unfinished.put(before, new Place(last));
		}
		else {
			last.acknowledge();
		}
	}

	/** From now on the partition's records are its next owner's to finish and commit. */
	void revoke() {
		this.revoked = true;
	}

	boolean isRevoked() {
		return this.revoked;
	}

	private record Place(@Nullable Acknowledgment last) {
	}

}
