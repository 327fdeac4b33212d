package io.github.backpressure.internal.engine;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jspecify.annotations.Nullable;

/** Schedules a queue's watchdog, which ticks only while a part has asked for it. */
final class WatchdogTimer {

	/*
	 * A part first makes true whatever the tick is to find, and then reads the delay. A
	 * tick first resets the delay, and then looks. So either the tick sees the change, or
	 * the part schedules another.
	 */

	/** The longest that a slow task in batch mode, or a waiting parent, delays others. */
	static final long FAST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	static final long STEADY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

	static final long NEVER = Long.MAX_VALUE;

	private final LongSupplier watchdog;

	private final OutOfMemory outOfMemory;

	private final Runnable scheduleWanted = this::scheduleWanted;

	private volatile long scheduledNanos = NEVER;

	@GuardedBy("this")
	private long wantedNanos = NEVER;

	@GuardedBy("this")
	private SharedScheduler.@Nullable Timer next;

	/**
	 * Creates a timer that is not scheduled.
	 * @param watchdog does one tick's work, and returns the nanoseconds until the next
	 */
	WatchdogTimer(LongSupplier watchdog, OutOfMemory outOfMemory) {
		this.watchdog = watchdog;
		this.outOfMemory = outOfMemory;
	}

	/** Asks for a tick. On a full heap it is left to the next caller. */
	void tickWithin(long nanos) {
		if (want(nanos)) {
			OutOfMemory.tolerate(this.scheduleWanted);
		}
	}

	/** Asks for a tick where there may be no next caller. */
	void insistOnTickWithin(long nanos) {
		if (want(nanos)) {
			this.outOfMemory.retry(this.scheduleWanted);
		}
	}

	private boolean want(long nanos) {
		if (this.scheduledNanos <= nanos) {
			return false;
		}
		synchronized (this) {
			this.wantedNanos = Math.min(this.wantedNanos, nanos);
		}
		return true;
	}

	private synchronized void scheduleWanted() {
		if (this.wantedNanos < this.scheduledNanos) {
			SharedScheduler.Timer replaced = this.next;
			this.next = SharedScheduler.schedule(this::tick, this.wantedNanos);
			this.scheduledNanos = this.wantedNanos;
			if (replaced != null) {
				replaced.cancel();
			}
		}
		this.wantedNanos = NEVER;
	}

	private void tick() {
		synchronized (this) {
			this.scheduledNanos = NEVER;
		}
		long nanos = STEADY_NANOS;
		try {
			nanos = this.watchdog.getAsLong();
		}
		finally {
			insistOnTickWithin(nanos);
		}
	}

}
