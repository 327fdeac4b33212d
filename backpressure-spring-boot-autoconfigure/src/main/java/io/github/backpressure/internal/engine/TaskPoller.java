package io.github.backpressure.internal.engine;

import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * Takes a thread's next entry, with a concurrency permit, the gate's permit, and a start
 * within the rate and its key's limits. The concurrency permit is kept from one entry to
 * the next. Confined to its thread.
 */
final class TaskPoller {

	final GateClient gate;

	final RetryAfter retryAfter;

	private final Backlog backlog;

	private final KeyLimits keys;

	private final WorkerSignal signal;

	private final Deadline deadline;

	private final RateLimiter rate;

	private final WatchdogTimer timer;

	/** The only entry that a caller's thread takes, or null for any other thread. */
	private final @Nullable CallerEntry<?> own;

	private final Predicate<Entry<?>> startable;

	private final Predicate<Entry<?>> exempt;

	private final Predicate<Entry<?>> permitted;

	private boolean hasPermit;

	private boolean held;

	private boolean heldByRate;

	/** How soon the keys that held all work at the last poll are worth another. */
	private long keysRecheckNanos = WatchdogTimer.NEVER;

	/** The key that counts the task in hand as running. */
	private KeyLimits.@Nullable Key key;

	private int polls;

	/** The kind of the task that the last poll through the gate took. */
	private @Nullable String lastKind;

	TaskPoller(Backlog backlog, WorkerSignal signal, GateClient gate, Deadline deadline, RateLimiter rate,
			RetryAfter retryAfter, WatchdogTimer timer, @Nullable CallerEntry<?> own) {
		this.backlog = backlog;
		this.keys = backlog.keys;
		this.signal = signal;
		this.gate = gate;
		this.deadline = deadline;
		this.rate = rate;
		this.retryAfter = retryAfter;
		this.timer = timer;
		this.own = own;
		this.startable = (entry) -> owns(entry) && takeStart(entry);
		this.exempt = (entry) -> gate.exempts(entry) && this.startable.test(entry);
		this.permitted = (entry) -> gate.hasPermitFor(entry) && this.startable.test(entry);
	}

	/** Returns the entry to run next, or null if none may start. */
	@Nullable Entry<?> poll() {
		return (this.gate.isGated() || mayHold()) ? pollThroughGate() : pollAny();
	}

	/** Returns whether anything but the gate may keep the head from this thread. */
	boolean mayHold() {
		return this.rate.isSet() || this.keys.isLimiting() || !this.backlog.callers.isEmpty()
				|| (this.backlog.hasPassed() && !this.gate.isGated());
	}

	/** Takes the head without asking the gate. */
	@Nullable Entry<?> pollAny() {
		return pollIf(this.startable);
	}

	/** Takes the head if it needs no permit of the gate. */
	@Nullable Entry<?> pollExempt() {
		return pollIf(this.exempt);
	}

	private @Nullable Entry<?> pollIf(Predicate<Entry<?>> mayStart) {
		this.polls++;
		this.held = false;
		Entry<?> entry;
		do {
			releaseKey();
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
		this.keysRecheckNanos = WatchdogTimer.NEVER;
		while (this.signal.hasFreePermit() && !this.backlog.isPaused()) {
			Entry<?> head = this.backlog.peek();
			if (head == null) {
				this.held = this.backlog.hasPassed();
				if (!this.held) {
					this.gate.clearHold();
					this.rate.holds.clear();
				}
				if (this.keys.isLimiting() && this.backlog.hasWork()) {
					this.held = true;
					this.keysRecheckNanos = this.keys.noteHold();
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
			if (this.retryAfter.wouldBlockLastWorker(head)) {
				this.backlog.passOver(head.profile.kind());
				continue;
			}
			if (!owns(head)) {
				wakeOwner(head);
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

	@SuppressWarnings("ReferenceEquality")
	private boolean owns(Entry<?> entry) {
		return (this.own != null) ? entry == this.own : !(entry instanceof CallerEntry);
	}

	private boolean takeStart(Entry<?> entry) {
		if (!this.rate.tryAcquire()) {
			return false;
		}
		if (this.keys.counts(entry)) {
			this.key = this.keys.start(entry);
		}
		return true;
	}

	/** Takes a start for an entry that need not be the head. */
	private boolean takeStartOutOfOrder(Entry<?> entry) {
		synchronized (this.keys) {
			return this.keys.isDue(entry) && takeStart(entry);
		}
	}

	private void wakeOwner(Entry<?> head) {
		if (head instanceof CallerEntry<?> caller) {
			caller.wake();
		}
		else {
			this.signal.unparkSearcher();
		}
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
				releaseAll();
			}
		}
	}

	/** Gets leave to run an entry that is not in the backlog, if nothing else is. */
	boolean tryStart(Entry<?> entry) {
		if (this.backlog.hasWork() || this.backlog.isPaused() || this.keys.counts(entry)
				|| this.retryAfter.wouldBlockLastWorker(entry) || !this.signal.hasFreePermit() || this.rate.holds()) {
			return false;
		}
		boolean admitted = this.gate.acquire(entry, false, false) && keepPermit() && this.rate.tryAcquire();
		if (!admitted) {
			releaseAll();
		}
		return admitted;
	}

	/** Gets leave to run a caller's entry in place of the task that waits for it. */
	boolean admitBeyondLimit(CallerEntry<?> entry) {
		this.hasPermit = admit(entry, true);
		if (this.hasPermit) {
			this.signal.forcePermit();
		}
		entry.compensated = this.hasPermit;
		return this.hasPermit;
	}

	/** Gets leave to run an entry out of order; see {@link GateClient#acquire}. */
	boolean admit(Entry<?> entry, boolean forced) {
		boolean admitted = this.gate.acquire(entry, true, forced) && takeStartOutOfOrder(entry);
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

	/** Releases whatever the thread holds for a task that is not running. */
	void releaseAll() {
		release(null);
		releasePermit();
	}

	/** Releases what one task had; see {@link GateClient#release}. */
	void release(@Nullable Outcome outcome) {
		this.gate.release(outcome);
		releaseKey();
	}

	void releaseKey() {
		KeyLimits.Key key = this.key;
		if (key != null) {
			this.key = null;
			this.keys.release(key);
		}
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

	/** Returns whether the last poll found work that this thread could not start. */
	boolean isHeld() {
		return this.held;
	}

	/** Returns how soon a head that is held is worth another poll. */
	long recheckNanos() {
		if (this.keysRecheckNanos != WatchdogTimer.NEVER && !this.backlog.hasPassed()) {
			return this.keysRecheckNanos;
		}
		return Math.min(this.keysRecheckNanos, this.heldByRate ? this.rate.recheckNanos() : this.gate.recheckNanos());
	}

	/** The watchdog reads this without synchronization. */
	int polls() {
		return this.polls;
	}

}
