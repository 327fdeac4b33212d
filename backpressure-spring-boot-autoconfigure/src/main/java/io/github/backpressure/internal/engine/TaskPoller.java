package io.github.backpressure.internal.engine;

import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

/**
 * Takes a thread's next entry, with a concurrency permit, the gate's permit and a start
 * within the rate. The concurrency permit is kept from one entry to the next. Confined to
 * its thread.
 */
final class TaskPoller {

	final GateClient gate;

	private final Backlog backlog;

	private final WorkerSignal signal;

	private final Deadline deadline;

	private final RateLimiter rate;

	private final WatchdogTimer timer;

	private final Predicate<Entry<?>> permitted;

	private boolean hasPermit;

	private boolean held;

	private boolean heldByRate;

	private int polls;

	/** The kind of the task that the last poll through the gate took. */
	private @Nullable String lastKind;

	TaskPoller(Backlog backlog, WorkerSignal signal, GateClient gate, Deadline deadline, RateLimiter rate,
			WatchdogTimer timer) {
		this.backlog = backlog;
		this.signal = signal;
		this.gate = gate;
		this.deadline = deadline;
		this.rate = rate;
		this.timer = timer;
		this.permitted = (entry) -> gate.hasPermitFor(entry) && rate.tryAcquire();
	}

	/** Returns the entry to run next, or null if none may start. */
	@Nullable Entry<?> poll() {
		return (this.gate.isGated() || this.rate.isSet()) ? pollThroughGate() : pollIf((any) -> true);
	}

	/** Takes the head without asking the gate, if it passes the test. */
	@Nullable Entry<?> pollIf(Predicate<Entry<?>> test) {
		this.polls++;
		this.held = false;
		Predicate<Entry<?>> mayStart = this.rate.isSet() ? test.and((any) -> this.rate.tryAcquire()) : test;
		Entry<?> entry;
		do {
			entry = keepPermit() ? this.backlog.pollIf(mayStart) : null;
		}
		while (entry != null && this.deadline.expireIfLate(entry));
		return entry;
	}

	/** Takes the head without asking the gate; see {@link Backlog#pollBare}. */
	@Nullable Runnable pollBare(Class<?> type) {
		this.polls++;
		return keepPermit() ? this.backlog.pollBare(type) : null;
	}

	private @Nullable Entry<?> pollThroughGate() {
		this.polls++;
		this.held = false;
		// The gate runs the application's strategy, which may hang, so no permit is kept.
		releasePermit();
		this.backlog.recheckPassed(this.lastKind);
		this.lastKind = null;
		this.heldByRate = false;
		while (this.signal.hasFreePermit() && !this.backlog.isPaused()) {
			Entry<?> head = this.backlog.peek();
			if (head == null) {
				this.held = this.backlog.hasPassed();
				if (!this.held) {
					this.gate.clearHold();
					this.rate.holds.clear();
				}
				return null;
			}
			if (this.deadline.expireIfLate(head)) {
				continue;
			}
			this.heldByRate = this.rate.holds();
			if (this.heldByRate) {
				this.held = true;
				return null;
			}
			this.timer.tickWithin(WatchdogTimer.SLOW_NANOS);
			if (this.gate.acquire(head, false, false)) {
				Entry<?> entry = pollPermitted();
				if (entry != null) {
					this.lastKind = entry.profile.kind();
					return entry;
				}
				// The permit just returned may have made another thread hold the kind.
				this.backlog.recheckPassed(head.profile.kind());
			}
			else if (this.gate.mayPassOver(head)) {
				this.backlog.passOver(head.profile.kind());
			}
			else {
				this.held = true;
				return null;
			}
		}
		return null;
	}

	/** Takes the head, or releases both permits: another thread may have been first. */
	private @Nullable Entry<?> pollPermitted() {
		Entry<?> entry = null;
		try {
			entry = keepPermit() ? this.backlog.pollIf(this.permitted) : null;
			return entry;
		}
		finally {
			if (entry == null) {
				this.gate.release(null);
				releasePermit();
			}
		}
	}

	/** Gets leave to run an entry out of order; see {@link GateClient#acquire}. */
	boolean admit(Entry<?> entry, boolean forced) {
		boolean admitted = this.gate.acquire(entry, true, forced) && this.rate.tryAcquire();
		if (!admitted) {
			this.gate.release(null);
		}
		return admitted;
	}

	private boolean keepPermit() {
		if (this.hasPermit) {
			return !this.signal.isOverLimit();
		}
		this.hasPermit = this.signal.tryAcquirePermit();
		return this.hasPermit;
	}

	/** Releases the concurrency permit, and returns whether there was one. */
	boolean releasePermit() {
		if (!this.hasPermit) {
			return false;
		}
		this.hasPermit = false;
		this.signal.releasePermit();
		return true;
	}

	/** Returns whether a poll would find work, and a concurrency permit for it. */
	boolean isWorthPolling() {
		return this.backlog.hasWork() && (this.hasPermit ? !this.signal.isOverLimit() : this.signal.hasFreePermit());
	}

	/** Returns whether the gate or the rate held the head at the last poll. */
	boolean isHeld() {
		return this.held;
	}

	/** Returns how soon a head that is held is worth another poll. */
	long recheckNanos() {
		return this.heldByRate ? this.rate.recheckNanos() : this.gate.recheckNanos();
	}

	/** The watchdog reads this without synchronization. */
	int polls() {
		return this.polls;
	}

}
