package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import org.jspecify.annotations.Nullable;

/** Expires queued work that could no longer end in time. */
final class Deadline {

	private static final int MAX_KINDS = 1024;

	private final Dispatcher queue;

	private final Map<String, Long> runNanosByKind = new ConcurrentHashMap<>();

	/** Zero for no deadline. */
	private volatile long nanos;

	private volatile long lastExpiry = Entry.UNTIMED;

	Deadline(Dispatcher queue) {
		this.queue = queue;
	}

	void set(@Nullable Duration deadline) {
		this.nanos = (deadline != null) ? deadline.toNanos() : 0;
	}

	boolean isSet() {
		return this.nanos != 0;
	}

	/** Call this once there is new work that may expire. */
	void watch() {
		if (isSet()) {
			this.queue.keeper.wakeWithin(Watchdog.STEADY);
		}
	}

	void learn(Entry<?> entry, long runNanos) {
		if (isSet()) {
			if (this.runNanosByKind.size() > MAX_KINDS) {
				this.runNanosByKind.clear();
			}
			this.runNanosByKind.merge(entry.profile().kind(), runNanos, (mean, run) -> mean + (run - mean) / 5);
		}
	}

	/**
	 * Expires an entry that is about to start if it is late, and returns whether it was.
	 */
	boolean expireIfLate(Entry<?> entry) {
		if (!isSet() || !entry.isDiscardable() || !isLate(entry, this.queue.nanoTime(), 1)) {
			return false;
		}
		this.lastExpiry = this.queue.nanoTime();
		this.queue.discards.discard(entry, Outcome.EXPIRED, RefusalReason.EXPIRED);
		this.queue.discards.announce();
		return true;
	}

	/** Expires all that is late, whether or not a worker is free to notice. */
	void sweep() {
		long now = this.queue.nanoTime();
		// In lasting overload every head has used up its slack, and half would end late.
		// Cutting deeper here also spares the workers expiring them one by one.
		long lastExpiry = this.lastExpiry;
		double slackUsed = (lastExpiry != Entry.UNTIMED && now - lastExpiry < this.nanos / 2) ? 0.5 : 1;
		if (this.queue.discards.discardWhile((old) -> isLate(old, now, slackUsed), Outcome.EXPIRED,
				RefusalReason.EXPIRED)) {
			this.lastExpiry = now;
		}
	}

	private boolean isLate(Entry<?> entry, long now, double slackUsed) {
		long deadline = this.nanos;
		if (deadline == 0 || entry.submittedAt == Entry.UNTIMED) {
			return false;
		}
		long slack = deadline - this.runNanosByKind.getOrDefault(entry.profile().kind(), 0L);
		// Work that can start at once always does, and so corrects a run time gone wrong.
		return now - entry.submittedAt > Math.max(slackUsed * slack, deadline / 10.0);
	}

}
