package io.github.backpressure.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * A running entry, as other threads see it.
 *
 * @param entry the entry
 * @param startedAt when it started, on the queue's clock, if that is known yet
 * @param gate the gate's client on the entry's thread
 * @param blockedOn the queue in which its thread waits for room, if any
 */
record Run(Entry<?> entry, long startedAt, GateClient gate, @Nullable String blockedOn) {

	long ageNanos(long now) {
		return (this.startedAt != Entry.UNTIMED) ? Math.max(0, now - this.startedAt) : 0;
	}

	/** Returns the nanoseconds left of a limit. Pauses at the gate do not count. */
	long nanosLeft(long limitNanos, long now) {
		long left = limitNanos - ageNanos(now);
		// Reading the pauses takes the lock that all gates share.
		return (left > 0) ? left : left + this.gate.pausedNanos();
	}

}
