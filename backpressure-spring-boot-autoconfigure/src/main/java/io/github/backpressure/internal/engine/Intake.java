package io.github.backpressure.internal.engine;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.gate.Gate;
import org.jspecify.annotations.Nullable;

/** The producer's side of a queue: takes a slot, or applies the overflow policy. */
final class Intake {

	/*
	 * A producer takes its slot before it adds to the backlog, and an abort may sweep the
	 * backlog in between. So the producer reads the abort's flag after adding, and takes
	 * its own item back. A channel sweeps again instead.
	 */

	/** One submission in 256 is timed where timing them all would cost too much. */
	private static final int SAMPLE_MASK = 255;

	/** Past this many queued tasks, an entry for each bare task would outweigh them. */
	private static final int DEEP_BACKLOG = 1024;

	private static final long MAX_WAKING_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

	/** Well under the time that tasks commonly wait for a connection or a lock. */
	private static final long MAX_THROTTLE_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** This and the next are answers beside those of {@link Capacity#tryTake}. */
	private static final long HEAP_FULL = Long.MIN_VALUE;

	private static final long OVER_SHARE = Long.MIN_VALUE + 1;

	/** How many submissions have waited for room. */
	final LongAdder blocked = new LongAdder();

	final LongAdder blockedNanos = new LongAdder();

	private final AtomicInteger polling = new AtomicInteger();

	private final Supplier<QueueSettings> settings;

	private final Capacity capacity;

	private final Backlog backlog;

	private final Consumers consumers;

	private final WorkerSignal signal;

	private final ChildTasks.Target compensator;

	private final Lifecycle lifecycle;

	private final Ledger ledger;

	private final KeyShares shares;

	private final Refusals refusals;

	private final Discards discards;

	private final Deadline deadline;

	private final RateLimiter rate;

	private final Timings timings;

	private final @Nullable Gate gate;

	Intake(Supplier<QueueSettings> settings, Capacity capacity, Backlog backlog, Consumers consumers,
			WorkerSignal signal, ChildTasks.Target compensator, Lifecycle lifecycle, Ledger ledger, Refusals refusals,
			Discards discards, Deadline deadline, RateLimiter rate, Timings timings, @Nullable Gate gate) {
		this.settings = settings;
		this.capacity = capacity;
		this.backlog = backlog;
		this.consumers = consumers;
		this.signal = signal;
		this.compensator = compensator;
		this.lifecycle = lifecycle;
		this.ledger = ledger;
		this.shares = ledger.shares;
		this.refusals = refusals;
		this.discards = discards;
		this.deadline = deadline;
		this.rate = rate;
		this.timings = timings;
		this.gate = gate;
	}

	/** Returns whether the calling thread may still submit. */
	boolean isOpen() {
		return !this.lifecycle.shuttingDown || !this.capacity.isClosedTo(isFollowUp(TaskRunner.current()));
	}

	private static boolean isFollowUp(@Nullable TaskRunner parent) {
		return parent != null && parent.lifecycle.shuttingDown;
	}

	/**
	 * Accepts an entry or a bare task, or deals with it as the overflow policy says.
	 * @param maxWaitNanos the most that the caller may be blocked
	 * @return why the item was turned away, which is counted, or null if it was not
	 */
	@Nullable RefusalReason offer(Object item, long maxWaitNanos) {
		TaskRunner parent = TaskRunner.current();
		boolean batching = this.signal.isBatching();
		if (item instanceof ChannelEntry<?> entry) {
			entry.submittedAt = this.timings.nanoTime();
		}
		long ticket = isOverShare(item) ? OVER_SHARE : tryTake(item, parent, batching, maxWaitNanos > 0);
		if (ticket < 0) {
			return overflow(this.backlog.entryOf(item), ticket, parent, maxWaitNanos);
		}
		return enqueue(item, parent, (ticket & SAMPLE_MASK) == 0 || isWorthTiming(item, batching));
	}

	private long tryTake(Object item, @Nullable TaskRunner parent, boolean batching, boolean mayWait) {
		// A waiting caller holds its arguments whether or not it is refused.
		if (this.gate != null && (batching || item instanceof CallerEntry)) {
			this.gate.skipHeapCheck(!(item instanceof CallerEntry));
		}
		else if (isHeapFull(mayWait)) {
			return HEAP_FULL;
		}
		boolean othersFirst = this.capacity.waiting() > 0 && this.settings.get().overflow() == Overflow.BLOCK;
		return othersFirst ? Capacity.FULL : this.capacity.tryTake(isFollowUp(parent));
	}

	private boolean isOverShare(Object item) {
		return this.shares.isEnabled() && item instanceof Entry<?> entry
				&& this.shares.isOver(entry, this.capacity.slots() - this.capacity.used()) && isOpen();
	}

	/** A task holds its payload until it ends, so running ones count too. */
	private boolean isHeapFull(boolean mayWait) {
		return this.gate != null && this.gate.isHeapFull(this.capacity.used(), mayWait);
	}

	private boolean isWorthTiming(Object item, boolean batching) {
		if (this.shares.isEnabled() || (this.gate != null && this.gate.isRecording())) {
			return true;
		}
		if (item instanceof Entry<?> entry && entry.isDiscardable()) {
			return !batching || this.deadline.isSet();
		}
		return !batching && this.capacity.used() < DEEP_BACKLOG;
	}

	private @Nullable RefusalReason enqueue(Object submitted, @Nullable TaskRunner parent, boolean timed) {
		Object item = submitted;
		try {
			if (item instanceof Entry<?> entry) {
				this.shares.add(entry);
			}
			if (timed || parent != null) {
				Entry<?> entry = this.backlog.entryOf(item);
				item = entry;
				if (timed && entry.submittedAt == Entry.UNTIMED) {
					entry.submittedAt = this.timings.nanoTime();
				}
				if (parent != null) {
					ChildTasks children = parent.openChildren();
					entry.parent = (entry instanceof ChannelEntry) ? null : children;
					children.adopt(new ChildTasks.Child(entry, this.compensator));
				}
			}
			if (item instanceof ChannelEntry<?> entry) {
				entry.onAdmitted();
			}
			else if (item instanceof CallerEntry) {
				// It joins the backlog only if it cannot start at once.
				return null;
			}
			else {
				this.backlog.add(item);
			}
		}
		catch (Throwable ex) {
			if (!(item instanceof Entry<?> entry) || entry.claim(Outcome.REJECTED)) {
				releaseRejected(item);
			}
			throw ex;
		}
		this.consumers.signal();
		if (this.backlog.wouldPass(item)) {
			this.signal.unparkSearcher();
		}
		this.deadline.watch();
		return (this.lifecycle.aborted && takeBack(item)) ? RefusalReason.CLOSED : null;
	}

	/** Refuses an item after all, unless the abort or a worker has it by now. */
	private boolean takeBack(Object item) {
		// One bare task may be queued many times over.
		AtomicBoolean found = new AtomicBoolean();
		boolean taken = !(item instanceof ChannelEntry) && this.backlog
			.removeAll((entry) -> (entry == item || entry.handle() == item) && !found.getAndSet(true))
			.stream()
			.anyMatch((entry) -> entry.claim(Outcome.REJECTED));
		if (taken) {
			releaseRejected(item);
			this.refusals.count(RefusalReason.CLOSED);
		}
		return taken;
	}

	private void releaseRejected(Object item) {
		this.ledger.kinds.count(ItemDeque.kindOf(item), Outcome.REJECTED, 1);
		if (item instanceof Entry<?> entry) {
			this.shares.release(entry);
		}
		this.ledger.release(Outcome.REJECTED);
	}

	private @Nullable RefusalReason overflow(Entry<?> entry, long answer, @Nullable TaskRunner parent,
			long maxWaitNanos) {
		Overflow overflow = this.settings.get().overflow();
		if (answer == Capacity.CLOSED) {
			return reject(entry, RefusalReason.CLOSED);
		}
		if (overflow == Overflow.BLOCK && maxWaitNanos > 0) {
			if (parent != null && isOwnContinuation(entry, parent) && this.rate.tryAcquire()) {
				parent.runInline(entry);
				return null;
			}
			return awaitRoom(entry, answer == HEAP_FULL, parent, maxWaitNanos);
		}
		if (overflow == Overflow.THROTTLE && maxWaitNanos > 0 && !(entry instanceof ChannelEntry)
				&& !EventLoops.isCurrentThread()) {
			return awaitRoom(entry, answer == HEAP_FULL, parent, maxWaitNanos);
		}
		if (answer == HEAP_FULL) {
			return reject(entry, RefusalReason.HEAP_FULL);
		}
		return switch (overflow) {
			case REJECT, BLOCK, THROTTLE ->
				reject(entry, (answer == OVER_SHARE) ? RefusalReason.OVER_SHARE : RefusalReason.FULL);
			case CALLER_RUNS -> runOnCaller(entry);
			case DROP_NEWEST -> drop(entry);
			case DROP_OLDEST -> (answer == OVER_SHARE) ? drop(entry) : replaceOldest(entry, parent);
		};
	}

	/**
	 * Returns whether a worker of this queue submits what follows a finished task. If it
	 * waited for room, it would wait for itself and the other workers that do the same.
	 */
	private boolean isOwnContinuation(Entry<?> entry, TaskRunner parent) {
		return parent.lifecycle == this.lifecycle && !(entry instanceof ChannelEntry) && !this.backlog.isPaused()
				&& (parent.entry() == null || WaitGraph.isDependentStage(entry.handle()));
	}

	/** Runs an entry on this thread without a slot, unless the queue is closed. */
	@Nullable RefusalReason runOnCaller(Entry<?> entry) {
		if (!isOpen()) {
			return reject(entry, RefusalReason.CLOSED);
		}
		entry.start();
		entry.run((ended, outcome) -> this.ledger.countSlotless(entry.profile.kind(), Objects.requireNonNull(outcome)));
		return null;
	}

	private @Nullable RefusalReason awaitRoom(Entry<?> entry, boolean heapFull, @Nullable TaskRunner parent,
			long maxWaitNanos) {
		// The wait for room counts toward the deadline.
		entry.submittedAt = this.timings.nanoTime();
		this.blocked.increment();
		TaskRunner.noteBlockedOn(this.refusals.queue);
		long timeoutNanos = Math.min(maxWaitNanos, this.settings.get().blockTimeout().toNanos());
		long start = System.nanoTime();
		long ticket;
		try {
			if (heapFull && !pollWhile(() -> isHeapFull(true), WatchdogTimer.STEADY_NANOS, start + timeoutNanos)) {
				return reject(entry, RefusalReason.HEAP_FULL);
			}
			if (this.settings.get().overflow() == Overflow.THROTTLE) {
				ticket = throttle(entry, parent, timeoutNanos - (System.nanoTime() - start));
			}
			else if (isOverShare(entry)
					&& !pollWhile(() -> isOverShare(entry), WatchdogTimer.FAST_NANOS, start + timeoutNanos)) {
				return reject(entry, RefusalReason.OVER_SHARE);
			}
			else {
				ticket = this.capacity.take(isFollowUp(parent), timeoutNanos - (System.nanoTime() - start));
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return reject(entry, RefusalReason.INTERRUPTED);
		}
		finally {
			TaskRunner.noteBlockedOn(null);
			this.blockedNanos.add(System.nanoTime() - start);
		}
		if (ticket < 0) {
			return reject(entry, (ticket == Capacity.CLOSED) ? RefusalReason.CLOSED : RefusalReason.TIMED_OUT);
		}
		return enqueue(entry, parent, true);
	}

	/**
	 * Takes a slot, and stretches the capacity if the tasks that could free one stand
	 * still: they may be waiting for something that the caller holds. A worker of this
	 * queue is such a thing itself, so it does not wait at all.
	 */
	private long throttle(Entry<?> entry, @Nullable TaskRunner parent, long timeoutNanos) throws InterruptedException {
		boolean ownWorker = parent != null && parent.lifecycle == this.lifecycle;
		long patience = ownWorker ? 0 : Math.min(timeoutNanos, MAX_THROTTLE_NANOS);
		int slots;
		long freed;
		long ticket;
		do {
			slots = this.capacity.slots();
			freed = slotsFreedFor(entry);
			long until = System.nanoTime() + patience;
			boolean withinShare = !isOverShare(entry)
					|| pollWhile(() -> isOverShare(entry), WatchdogTimer.FAST_NANOS, until);
			ticket = withinShare ? this.capacity.take(isFollowUp(parent), until - System.nanoTime()) : Capacity.FULL;
		}
		while (ticket == Capacity.FULL && patience > 0 && slotsFreedFor(entry) != freed);
		while (ticket == Capacity.FULL && this.settings.get().overflow() == Overflow.THROTTLE) {
			this.capacity.stretch(slots);
			slots = this.capacity.slots();
			ticket = this.capacity.tryTake(isFollowUp(parent));
		}
		return ticket;
	}

	/** Counts the slots freed so far that bring an entry nearer to one. */
	private long slotsFreedFor(Entry<?> entry) {
		return isOverShare(entry) ? this.shares.freed(entry) : this.ledger.slotsFreed();
	}

	/** Waits for what nothing signals; false if the time runs out first. */
	private boolean pollWhile(BooleanSupplier full, long pauseNanos, long until) throws InterruptedException {
		this.polling.incrementAndGet();
		try {
			for (long left; (left = until - System.nanoTime()) > 0;) {
				TimeUnit.NANOSECONDS.sleep(Math.min(left, pauseNanos));
				if (!isOpen() || !full.getAsBoolean()) {
					return true;
				}
			}
			return false;
		}
		finally {
			this.polling.decrementAndGet();
		}
	}

	int blockedProducers() {
		return this.capacity.waiting() + this.polling.get();
	}

	/** Hands the victim's slot straight to the newcomer, so no other can take it. */
	private @Nullable RefusalReason replaceOldest(Entry<?> newcomer, @Nullable TaskRunner parent) {
		awaitWakingWorkers();
		boolean prioritized = this.settings.get().order() == QueueOrder.PRIORITY;
		Entry<?> victim;
		do {
			victim = this.backlog
				.pollDiscardable((old) -> !prioritized || old.profile.priority() <= newcomer.profile.priority());
		}
		while (victim != null && !victim.claim(Discard.DROPPED));
		if (victim == null) {
			return drop(newcomer);
		}
		this.shares.release(victim);
		this.discards.beginAnnouncing();
		try {
			return enqueue(newcomer, parent, true);
		}
		finally {
			try {
				turnAway(victim, Outcome.DROPPED, RefusalReason.DROPPED);
				victim.announceDiscard();
			}
			finally {
				this.discards.endAnnouncing();
			}
		}
	}

	/** Keeps work that a waking thread is about to take from being evicted. */
	private void awaitWakingWorkers() {
		long start = System.nanoTime();
		while (this.signal.hasSearcher() && !this.signal.isBatching() && this.backlog.hasWork()
				&& this.rate.recheckNanos() == 0 && this.backlog.keys.hold() == null
				&& (this.gate == null || this.gate.hold() == null) && System.nanoTime() - start < MAX_WAKING_NANOS) {
			Thread.yield();
		}
	}

	private RefusalReason drop(Entry<?> entry) {
		return (entry.isDiscardable() && entry.claim(Discard.DROPPED))
				? turnAway(entry, Outcome.DROPPED, RefusalReason.DROPPED) : reject(entry, RefusalReason.FULL);
	}

	private RefusalReason reject(Entry<?> entry, RefusalReason reason) {
		return turnAway(entry, Outcome.REJECTED, reason);
	}

	private RefusalReason turnAway(Entry<?> entry, Outcome outcome, RefusalReason reason) {
		this.discards.recordUnstarted(entry, outcome);
		this.ledger.countSlotless(entry.profile.kind(), outcome);
		this.refusals.count(reason);
		return reason;
	}

}
