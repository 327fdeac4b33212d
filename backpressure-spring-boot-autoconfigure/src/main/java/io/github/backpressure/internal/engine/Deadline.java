package io.github.backpressure.internal.engine;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/** Expires queued work that could no longer end in time. Any thread may call it. */
final class Deadline {

	private final KindStatistics kinds;

	private final Discards discards;

	private final Timings timings;

	private final WatchdogTimer timer;

	/** Zero for no deadline. */
	private volatile long deadlineNanos;

	private volatile long lastExpiryAt = Entry.UNTIMED;

	Deadline(KindStatistics kinds, Discards discards, Timings timings, WatchdogTimer timer) {
		this.kinds = kinds;
		this.discards = discards;
		this.timings = timings;
		this.timer = timer;
	}

	void set(@Nullable Duration deadline) {
		this.deadlineNanos = (deadline != null) ? deadline.toNanos() : 0;
	}

	boolean isSet() {
		return this.deadlineNanos != 0;
	}

	/** Call this once there is new work that may expire. */
	void watch() {
		if (isSet()) {
			this.timer.tickWithin(WatchdogTimer.STEADY_NANOS);
		}
	}

	/** Expires an entry that is about to start, if it is late; true if it was. */
	boolean expireIfLate(Entry<?> entry) {
		if (!isSet() || !entry.isDiscardable() || !isLate(entry, this.timings.nanoTime(), 1)) {
			return false;
		}
		this.lastExpiryAt = this.timings.nanoTime();
		this.discards.discard(entry, Discard.EXPIRED);
		this.discards.announce();
		return true;
	}

	/** Expires all that is late, whether or not a worker is free to notice. */
	void sweep() {
		long now = this.timings.nanoTime();
		// In lasting overload every head has used up its slack, and half would end late.
		// Cutting deeper here also spares the workers expiring them one by one.
		long lastExpiryAt = this.lastExpiryAt;
		double slackUsed = (lastExpiryAt != Entry.UNTIMED && now - lastExpiryAt < this.deadlineNanos / 2) ? 0.5 : 1;
		if (this.discards.discardWhile((old) -> isLate(old, now, slackUsed), Discard.EXPIRED)) {
			this.lastExpiryAt = now;
		}
	}

	private boolean isLate(Entry<?> entry, long now, double slackUsed) {
		long deadlineNanos = this.deadlineNanos;
		if (deadlineNanos == 0 || entry.submittedAt == Entry.UNTIMED) {
			return false;
		}
		long slackNanos = deadlineNanos - this.kinds.meanRunNanos(entry.profile.kind());
		// Work that can start at once always does, which corrects too high a mean.
		return now - entry.submittedAt > Math.max(slackUsed * slackNanos, deadlineNanos / 10.0);
	}

}
