package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.support.OutOfMemory;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Ends entries that do not get to finish. Slots and counts are settled at once. The
 * futures of the queue's own discards are ended on a notifier thread, because their
 * dependent stages may take any time.
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class Discards implements Entry.Host {

	/*
	 * `unannounced` rises before an entry is settled and falls after its future has
	 * ended, so a shutdown that sees no slot in use and none unannounced has seen every
	 * future end.
	 */

	private static final int NOTICES_CHUNK = 64;

	private static final BiConsumer<Queue<Entry<?>>, Entry<?>> ADD = Queue::add;

	private final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(Discards.class);

	private final Supplier<String> failure = () -> "The future of a discarded task could not be ended";

	/** Any thread may add. Reading takes this queue's monitor. */
	private final Queue<Entry<?>> notices = new MpscUnboundedAtomicArrayQueue<>(NOTICES_CHUNK);

	private final Runnable deliverNotices = this::deliverNotices;

	private final AtomicInteger unannounced = new AtomicInteger();

	private final Backlog backlog;

	private final Capacity capacity;

	private final Ledger ledger;

	private final Refusals refusals;

	private final Lifecycle lifecycle;

	private final @Nullable Gate gate;

	private final Timings timings;

	private final WatchdogTimer timer;

	private final OutOfMemory outOfMemory;

	/** When a notifier last took a notice. */
	private volatile long lastDeliveryAt = System.nanoTime();

	Discards(Backlog backlog, Capacity capacity, Ledger ledger, Refusals refusals, Lifecycle lifecycle,
			@Nullable Gate gate, Timings timings, WatchdogTimer timer, OutOfMemory outOfMemory) {
		this.backlog = backlog;
		this.capacity = capacity;
		this.ledger = ledger;
		this.refusals = refusals;
		this.lifecycle = lifecycle;
		this.gate = gate;
		this.timings = timings;
		this.timer = timer;
		this.outOfMemory = outOfMemory;
	}

	/** Discards the entry if it still waits. The caller must {@link #announce}. */
	boolean discard(Entry<?> entry, Discard discard) {
		beginAnnouncing();
		if (!entry.claim(discard)) {
			endAnnouncing();
			return false;
		}
		recordUnstarted(entry, discard.outcome);
		this.ledger.release(entry, discard.outcome);
		post(entry, discard);
		return true;
	}

	/** Discards and announces the oldest entries that pass the test; true if any did. */
	boolean discardWhile(Predicate<Entry<?>> test, Discard discard) {
		boolean any = false;
		try {
			for (Entry<?> entry; (entry = this.backlog.pollDiscardable(test)) != null;) {
				any |= discard(entry, discard);
			}
			return any;
		}
		finally {
			if (any) {
				announce();
			}
		}
	}

	/** Interrupts the entry if it still runs. The caller must {@link #announce}. */
	void interrupt(Entry<?> entry, Discard discard) {
		beginAnnouncing();
		boolean stopped = false;
		try {
			stopped = entry.interrupt(discard);
		}
		finally {
			if (stopped) {
				post(entry, discard);
			}
			else {
				endAnnouncing();
			}
		}
	}

	/** Catches an entry that was between the backlog and its thread during an abort. */
	void abortIfLate(Entry<?> started) {
		if (this.lifecycle.aborted) {
			stop(started, Discard.ABORTED);
		}
	}

	@Override
	public void onFailed(Entry<?> entry, Throwable failure) {
		this.ledger.kinds.countFailure(entry.profile.kind(), KindFailures.typeOf(failure));
	}

	@Override
	public void stop(Entry<?> entry, Discard discard) {
		interrupt(entry, discard);
		announce();
	}

	/** Ends an entry if it still waits, and announces it on this thread. */
	boolean withdraw(Entry<?> entry, Outcome outcome) {
		beginAnnouncing();
		try {
			boolean claimed = entry.claim(outcome);
			if (claimed) {
				onWithdrawn(entry, outcome);
				entry.announce(null, null);
			}
			return claimed;
		}
		finally {
			endAnnouncing();
		}
	}

	@Override
	public void onWithdrawn(Entry<?> entry, Outcome outcome) {
		recordUnstarted(entry, outcome);
		this.ledger.release(entry, outcome);
		noteDeath();
	}

	/** Notes that an entry was settled where it waits in the backlog. */
	void noteDeath() {
		this.backlog.noteDeath(this.capacity.used());
	}

	/** Tells a flight recording, if there is one, of an entry that never ran. */
	void recordUnstarted(Entry<?> entry, Outcome outcome) {
		if (this.gate != null && this.gate.isRecording()) {
			this.gate.recordUnstarted(entry.profile, outcome, this.timings.ageNanos(entry));
		}
	}

	private void post(Entry<?> entry, Discard discard) {
		if (discard.reason != null) {
			this.refusals.count(discard.reason);
		}
		if (entry.isObserved()) {
			this.outOfMemory.retry(ADD, this.notices, entry);
		}
		else {
			endAnnouncing();
		}
		if (discard == Discard.TIMED_OUT) {
			// Last, since it needs memory, and the future must end in any case.
			this.refusals.logTimeout(entry.profile.kind());
		}
	}

	/** Has the futures of what has been discarded ended, in order. */
	void announce() {
		if (!this.notices.isEmpty()) {
			this.timer.tickWithin(WatchdogTimer.SLOW_NANOS);
			if (!SharedScheduler.tryNotify(this.deliverNotices)) {
				deliverNotices();
			}
		}
	}

	private void deliverNotices() {
		for (Entry<?> entry; (entry = nextNotice()) != null;) {
			try {
				entry.announceDiscard();
			}
			catch (Throwable ex) {
				this.failures.log(Level.ERROR, this.failure, ex);
			}
			endAnnouncing();
		}
	}

	private @Nullable Entry<?> nextNotice() {
		synchronized (this.notices) {
			this.lastDeliveryAt = System.nanoTime();
			return this.notices.poll();
		}
	}

	/**
	 * Adds a notifier if a stage blocks, perhaps on a future that is later in order.
	 * @return whether any future is still to be ended
	 */
	boolean tick(long now) {
		boolean pending = !this.notices.isEmpty();
		if (pending && now - this.lastDeliveryAt >= WatchdogTimer.SLOW_NANOS) {
			SharedScheduler.tryNotify(this.deliverNotices);
		}
		return pending;
	}

	/** Keeps a shutdown waiting until the entry about to be settled is announced. */
	void beginAnnouncing() {
		this.unannounced.incrementAndGet();
	}

	void endAnnouncing() {
		this.unannounced.decrementAndGet();
	}

	/** Returns whether every discarded entry's future and dependent stages have ended. */
	boolean isAtRest() {
		return this.unannounced.get() == 0;
	}

	@Override
	public RejectedExecutionException exceptionFor(RefusalReason reason) {
		return this.refusals.exception(reason);
	}

	@Override
	public TimeoutException timeoutOf(Entry<?> entry) {
		return new TimeoutException(this.refusals.describeTimeout(entry.profile.kind()));
	}

	@Override
	public OutOfMemory outOfMemory() {
		return this.outOfMemory;
	}

}
