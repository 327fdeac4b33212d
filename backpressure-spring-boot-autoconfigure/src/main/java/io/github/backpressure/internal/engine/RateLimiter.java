package io.github.backpressure.internal.engine;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Hold;
import io.github.backpressure.Rate;
import io.github.backpressure.internal.support.Holds;
import org.jspecify.annotations.Nullable;

/** Spaces a queue's starts evenly, so that no period holds more than its rate allows. */
final class RateLimiter {

	/*
	 * Each start has a scheduled time, an interval after the one before, and never comes
	 * earlier. A start that is a little late keeps its scheduled time, so that late
	 * wake-ups do not add up. A later one begins the schedule anew, so idling saves up
	 * nothing. The period is lengthened by that lateness, and by as much again for the
	 * way from here to the task's first instruction.
	 *
	 * With a shared rate, a start also needs a reservation, which is asked for only while
	 * work waits. One that finds no free worker is kept for the next start.
	 */

	/** About one time slice of the operating system's scheduler. */
	private static final long LATENESS_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	/** A waiting thread asks again this soon, which keeps the hold from lapsing. */
	private static final long MAX_RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private static final String RATE = "rate";

	final Holds holds = new Holds();

	private final LongSupplier clock;

	private final @Nullable SharedRate shared;

	private final Runnable onAnswer;

	private volatile @Nullable Rate rate;

	/** Zero for no rate. */
	@GuardedBy("this")
	private long intervalNanos;

	@GuardedBy("this")
	private Reservation reservation = Reservation.NONE;

	/** When the reserved start is due, or the store may be asked again. */
	@GuardedBy("this")
	private long notBefore;

	@GuardedBy("this")
	private long lastScheduledAt = Entry.UNTIMED;

	/**
	 * Creates a limiter without a rate.
	 * @param onAnswer runs when the shared rate has answered
	 */
	RateLimiter(LongSupplier clock, @Nullable SharedRate shared, Runnable onAnswer) {
		this.clock = clock;
		this.shared = shared;
		this.onAnswer = onAnswer;
		this.notBefore = clock.getAsLong();
	}

	synchronized void set(@Nullable Rate rate) {
		if (this.reservation == Reservation.MADE && !Objects.equals(rate, this.rate)) {
			this.reservation = Reservation.NONE;
			this.notBefore = this.clock.getAsLong();
		}
		this.rate = rate;
		this.intervalNanos = intervalOf(rate);
	}

	/** Returns the nanoseconds between two starts, or zero for no rate. */
	static long intervalOf(@Nullable Rate rate) {
		return (rate != null) ? (rate.unit().getDuration().toNanos() + 2 * LATENESS_NANOS) / rate.starts() + 1 : 0;
	}

	/** Returns the time from which the interval after a start counts. */
	static long scheduledTime(long now, long lateNanos) {
		return (lateNanos <= LATENESS_NANOS) ? now - lateNanos : now;
	}

	boolean isSet() {
		return this.rate != null;
	}

	/** Takes a start, if one is due. */
	boolean tryAcquire() {
		if (!isSet()) {
			return true;
		}
		synchronized (this) {
			long now = this.clock.getAsLong();
			long lateNanos = nanosSinceDue(now);
			if (lateNanos >= 0) {
				this.reservation = Reservation.NONE;
				this.lastScheduledAt = scheduledTime(now, lateNanos);
			}
			return lateNanos >= 0;
		}
	}

	/** Returns whether waiting work may not start yet, and notes the hold if so. */
	boolean holds() {
		if (this.shared != null) {
			reserve(this.shared);
		}
		long recheckNanos = recheckNanos();
		if (recheckNanos > 0) {
			this.holds.note(RATE, RATE, 1, 1, recheckNanos, this.clock.getAsLong());
		}
		return recheckNanos > 0;
	}

	private synchronized void reserve(SharedRate shared) {
		Rate rate = this.rate;
		if (rate != null && this.reservation == Reservation.NONE && this.clock.getAsLong() - this.notBefore >= 0) {
			shared.reserve(rate, this.intervalNanos, null, this::onAnswer);
			this.reservation = Reservation.ASKED;
		}
	}

	private void onAnswer(boolean reserved, long nanos) {
		synchronized (this) {
			this.reservation = reserved ? Reservation.MADE : Reservation.NONE;
			this.notBefore = this.clock.getAsLong() + nanos;
		}
		this.onAnswer.run();
	}

	/** Returns how soon to ask again, or zero if a start is due. */
	long recheckNanos() {
		if (!isSet()) {
			return 0;
		}
		synchronized (this) {
			return Math.max(0, Math.min(-nanosSinceDue(this.clock.getAsLong()), MAX_RECHECK_NANOS));
		}
	}

	@GuardedBy("this")
	private long nanosSinceDue(long now) {
		long nanos = (this.lastScheduledAt != Entry.UNTIMED) ? now - this.lastScheduledAt - this.intervalNanos
				: Long.MAX_VALUE;
		if (this.shared == null) {
			return nanos;
		}
		if (this.reservation != Reservation.MADE) {
			return -MAX_RECHECK_NANOS;
		}
		// A reservation that comes a little late keeps the schedule, as a start does.
		return (now - this.notBefore >= 0) ? nanos : now - this.notBefore;
	}

	/** Returns the hold, if the rate has lately held work. */
	@Nullable Hold hold() {
		return isSet() ? this.holds.current(this.clock.getAsLong()) : null;
	}

}
