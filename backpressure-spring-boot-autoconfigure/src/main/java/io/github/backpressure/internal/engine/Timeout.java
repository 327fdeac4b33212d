package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Interrupts entries that run too long, and fails their futures. Such an entry keeps its
 * slot until its thread leaves it.
 */
final class Timeout {

	private final Discards discards;

	private final Timings timings;

	private final WatchdogTimer timer;

	/** Zero for no timeout. */
	private volatile long timeoutNanos;

	Timeout(Discards discards, Timings timings, WatchdogTimer timer) {
		this.discards = discards;
		this.timings = timings;
		this.timer = timer;
	}

	void set(@Nullable Duration timeout) {
		this.timeoutNanos = (timeout != null) ? timeout.toNanos() : 0;
	}

	boolean isSet() {
		return this.timeoutNanos != 0;
	}

	/** Call this once other threads can see that an entry runs. */
	void watch() {
		long timeoutNanos = this.timeoutNanos;
		if (timeoutNanos != 0) {
			this.timer.tickWithin(tickNanos(timeoutNanos));
		}
	}

	/** Ends overdue runs, and returns the nanoseconds until the next sweep. */
	long sweep(List<Run> runs) {
		long timeoutNanos = this.timeoutNanos;
		long now = this.timings.nanoTime();
		long next = WatchdogTimer.NEVER;
		try {
			for (Run run : runs) {
				if (timeoutNanos == 0 || run.entry().isSettled()) {
					continue;
				}
				long left = run.nanosLeft(timeoutNanos, now);
				if (left > 0) {
					next = Math.min(next, tickNanos(left));
				}
				else {
					this.discards.interrupt(run.entry(), Discard.TIMED_OUT);
				}
			}
			return next;
		}
		finally {
			this.discards.announce();
		}
	}

	/** At most the slow tick, which also finds a timeout that was shortened. */
	private static long tickNanos(long leftNanos) {
		return Math.max(WatchdogTimer.FAST_NANOS, Math.min(leftNanos, WatchdogTimer.SLOW_NANOS));
	}

}
