package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;

import io.github.backpressure.Outcome;
import io.github.backpressure.TimingListener;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** A queue's clock, and the wait and run times of its timed sample. */
final class Timings {

	private final RateLimitedLogger failures = RateLimitedLogger.once(Timings.class);

	private final List<TimingListener> listeners = new CopyOnWriteArrayList<>();

	private final LongSupplier clock;

	private final KindStatistics kinds;

	/** When the last timed entry that has started was submitted. */
	private volatile long lastStartedSubmittedAt = Entry.UNTIMED;

	Timings(LongSupplier clock, KindStatistics kinds) {
		this.clock = clock;
		this.kinds = kinds;
	}

	long nanoTime() {
		return this.clock.getAsLong();
	}

	/** Returns how long ago an entry was submitted, or zero if it is not timed. */
	long ageNanos(Entry<?> entry) {
		return nanosSince(entry.submittedAt);
	}

	/** An untimed head is taken to be as old as the last timed entry that started. */
	Duration ageOfHead(long submittedAt) {
		return Duration.ofNanos(nanosSince((submittedAt != Entry.UNTIMED) ? submittedAt : this.lastStartedSubmittedAt));
	}

	private long nanosSince(long time) {
		return (time != Entry.UNTIMED) ? Math.max(0, nanoTime() - time) : 0;
	}

	void addListener(TimingListener listener) {
		this.listeners.add(listener);
	}

	/** Learns from a run, and tells the listeners if its entry is in the timed sample. */
	void record(Entry<?> entry, @Nullable Outcome outcome, long startedAt, long runNanos) {
		if (outcome == Outcome.COMPLETED) {
			this.kinds.learn(entry.profile.kind(), runNanos);
		}
		if (entry.submittedAt == Entry.UNTIMED) {
			return;
		}
		this.lastStartedSubmittedAt = entry.submittedAt;
		for (TimingListener listener : this.listeners) {
			try {
				listener.onTimed(Math.max(0, startedAt - entry.submittedAt), runNanos);
			}
			catch (Throwable ex) {
				this.failures.log(Level.WARNING, () -> "A timing listener failed", ex);
			}
		}
	}

}
