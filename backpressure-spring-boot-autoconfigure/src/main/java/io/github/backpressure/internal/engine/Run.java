package io.github.backpressure.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * A running entry, as other threads see it.
 *
 * @param entry the entry
 * @param startedAt when it started, on the queue's clock, if that is known yet
 * @param gate the gate's client on the entry's thread
 * @param waits its waits for a {@code Retry-After}
 * @param blockedOn the queue for which its thread waits, if any
 */
record Run(Entry<?> entry, long startedAt, GateClient gate, Waits waits, @Nullable String blockedOn) {

	Run(Entry<?> entry, long startedAt, GateClient gate) {
		this(entry, startedAt, gate, Waits.NONE, null);
	}

	long ageNanos(long now) {
		return (this.startedAt != Entry.UNTIMED) ? Math.max(0, now - this.startedAt) : 0;
	}

	/** Returns the nanoseconds left of a limit. Pauses and waits do not count. */
	long nanosLeft(long limitNanos, long now) {
		long left = limitNanos - ageNanos(now) + this.waits.nanos(now);
		// Reading the pauses takes the lock that all gates share.
		return (left > 0) ? left : left + this.gate.pausedNanos();
	}

	/** The length of the waits that have ended, and the start of the one that has not. */
	record Waits(long endedNanos, long since) {

		static final Waits NONE = new Waits(0, Entry.UNTIMED);

		boolean hasAny() {
			return this.endedNanos != 0;
		}

		long nanos(long now) {
			return this.endedNanos + ((this.since != Entry.UNTIMED) ? now - this.since : 0);
		}

	}

}
