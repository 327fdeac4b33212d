package io.github.backpressure.internal.engine;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/** The producer's side of a queue: a slot and a place in line, or the overflow policy. */
final class Intake {

	/** One submission in 256 is timed where timing them all would cost too much. */
	private static final int SAMPLE_MASK = 255;

	/** Past this depth an entry for each bare task would outweigh the tasks. */
	private static final int DEEP = 1024;

	private static final long START_PATIENCE = TimeUnit.MILLISECONDS.toNanos(20);

	/** An answer beside those of {@link Capacity#tryTake}. */
	private static final long HEAP_FULL = Long.MIN_VALUE;

	/**
	 * Gives the count of numbers, which only producers write, a cache line of its own.
	 */
	private static final int PADDING = 8;

	private final AtomicLongArray numbers = new AtomicLongArray(2 * PADDING);

	private final Dispatcher queue;

	private final Capacity capacity;

	private final Backlog backlog;

	private final WorkerPool crew;

	private final @Nullable Gate gate;

	Intake(Dispatcher queue) {
		this.queue = queue;
		this.capacity = queue.capacity;
		this.backlog = queue.backlog;
		this.crew = queue.crew;
		this.gate = queue.gate;
	}

	static boolean isFollowUp(@Nullable Worker parent) {
		return parent != null && parent.queue.shutdown.isBegun();
	}

	long nextNumber() {
		return this.numbers.incrementAndGet(PADDING);
	}

	/** Accepts an entry, or a bare task, or deals with it as the overflow policy says. */
	void submit(Object item) {
		Worker parent = Worker.current();
		boolean sprinting = this.crew.watch.seemsSprinting();
		long ticket = tryTake(parent, sprinting);
		if (ticket >= 0) {
			enqueue(item, parent, (ticket & SAMPLE_MASK) == 0 || isWorthTiming(item, sprinting)
					|| this.queue.observers.isRecording());
			return;
		}
		Entry<?> entry = Items.entryOf(item, this.queue);
		RefusalReason reason = overflow(entry, ticket, parent, true);
		if (reason == RefusalReason.DROPPED) {
			entry.announceDiscard(Outcome.DROPPED, reason);
		}
		else if (reason != null) {
			throw this.queue.refusals.exception(reason);
		}
	}

	/** See {@link ChannelEntries#offer}. */
	@Nullable RefusalReason offer(ChannelEntry<?> parcel, boolean mayWait) {
		Worker parent = Worker.current();
		parcel.submittedAt = this.queue.nanoTime();
		long ticket = tryTake(parent, this.gate != null && this.crew.watch.seemsSprinting());
		if (ticket < 0) {
			return overflow(parcel, ticket, parent, mayWait);
		}
		admit(parcel, parent);
		return null;
	}

	private long tryTake(@Nullable Worker parent, boolean sprinting) {
		if (this.gate != null) {
			if (sprinting) {
				this.gate.skipHeapCheck();
			}
			else if (this.gate.isHeapFull(this.capacity.used() - this.crew.busy())) {
				return HEAP_FULL;
			}
		}
		boolean othersFirst = this.capacity.waiting() > 0 && this.queue.settings().overflow() == Overflow.BLOCK;
		return othersFirst ? Capacity.FULL : this.capacity.tryTake(isFollowUp(parent));
	}

	private boolean isWorthTiming(Object item, boolean sprinting) {
		if (item instanceof Entry<?> entry && entry.isDiscardable()) {
			return !sprinting || this.queue.deadline.isSet();
		}
		return !sprinting && this.capacity.used() < DEEP;
	}

	private void enqueue(Object submitted, @Nullable Worker parent, boolean timed) {
		Object item = submitted;
		try {
			if (timed || parent != null) {
				Entry<?> entry = Items.entryOf(item, this.queue);
				item = entry;
				if (timed && entry.submittedAt == Entry.UNTIMED) {
					entry.submittedAt = this.queue.nanoTime();
				}
				entry.parent = (parent != null) ? parent.family() : null;
			}
			this.backlog.add(item);
		}
		catch (Throwable ex) {
			this.queue.release(Outcome.REJECTED);
			throw ex;
		}
		this.crew.call();
		if (parent != null) {
			parent.adopt((Entry<?>) item);
		}
		this.queue.deadline.watch();
		// The producer may have had its slot before an abort, and its place in line
		// after.
		if (this.queue.shutdown.isAborted() && this.queue.shutdown.takeBack(item)) {
			this.queue.refusals.count(RefusalReason.CLOSED);
			throw this.queue.refusals.exception(RefusalReason.CLOSED);
		}
	}

	private void admit(ChannelEntry<?> parcel, @Nullable Worker parent) {
		try {
			if (parent != null) {
				// Marks the task as one that may wait on nested work, for the lender.
				parent.family();
			}
			parcel.onAdmitted();
		}
		catch (Throwable ex) {
			parcel.giveUp(Outcome.REJECTED);
			throw ex;
		}
		this.crew.call();
		this.queue.afterOffer();
	}

	/** Puts an entry in line that has come by its slot late. */
	private void accept(Entry<?> entry, @Nullable Worker parent) {
		if (entry instanceof ChannelEntry<?> parcel) {
			admit(parcel, parent);
		}
		else {
			enqueue(entry, parent, true);
		}
	}

	/**
	 * Returns why the entry is turned away, having counted that, or null if it is not.
	 */
	private @Nullable RefusalReason overflow(Entry<?> entry, long answer, @Nullable Worker parent, boolean mayWait) {
		if (answer != Capacity.FULL) {
			return reject(entry, (answer == Capacity.CLOSED) ? RefusalReason.CLOSED : RefusalReason.HEAP_FULL);
		}
		return switch (this.queue.settings().overflow()) {
			case REJECT -> reject(entry, RefusalReason.FULL);
			case BLOCK -> mayWait ? awaitSlot(entry, parent) : reject(entry, RefusalReason.FULL);
			case CALLER_RUNS -> {
				entry.start();
				entry.run((ended, outcome) -> this.queue.ledger.countSlotless(Objects.requireNonNull(outcome)));
				yield null;
			}
			case DROP_NEWEST -> drop(entry);
			case DROP_OLDEST -> replaceOldest(entry, parent);
		};
	}

	private @Nullable RefusalReason awaitSlot(Entry<?> entry, @Nullable Worker parent) {
		// The wait for room counts toward the deadline.
		entry.submittedAt = this.queue.nanoTime();
		this.queue.ledger.countBlocked();
		long start = System.nanoTime();
		long ticket;
		try {
			ticket = this.capacity.take(isFollowUp(parent), this.queue.settings().blockTimeout().toNanos());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return reject(entry, RefusalReason.INTERRUPTED);
		}
		finally {
			this.queue.ledger.addBlockedTime(System.nanoTime() - start);
		}
		if (ticket < 0) {
			return reject(entry, (ticket == Capacity.CLOSED) ? RefusalReason.CLOSED : RefusalReason.TIMED_OUT);
		}
		accept(entry, parent);
		return null;
	}

	/**
	 * Hands the victim's slot straight to the newcomer, so nobody can take it between.
	 */
	private @Nullable RefusalReason replaceOldest(Entry<?> newcomer, @Nullable Worker parent) {
		awaitImminentStarts();
		boolean prioritized = this.queue.settings().order() == QueueOrder.PRIORITY;
		TaskProfile profile = newcomer.profile();
		Entry<?> victim;
		do {
			victim = this.backlog
				.pollDiscardable((old) -> !prioritized || old.profile().priority() <= profile.priority());
		}
		while (victim != null && !victim.claim(Outcome.DROPPED));
		if (victim == null) {
			return drop(newcomer);
		}
		this.queue.discards.beginAnnouncing();
		try {
			accept(newcomer, parent);
			return null;
		}
		finally {
			announceEvicted(victim);
		}
	}

	private void announceEvicted(Entry<?> victim) {
		try {
			count(Outcome.DROPPED, RefusalReason.DROPPED);
			victim.announceDiscard(Outcome.DROPPED, RefusalReason.DROPPED);
		}
		finally {
			this.queue.discards.endAnnouncing();
		}
	}

	/**
	 * Work that a waking thread is about to take is not queued, and must not be evicted.
	 */
	private void awaitImminentStarts() {
		long start = System.nanoTime();
		while (this.crew.isLookingOut() && this.backlog.hasWork() && (this.gate == null || this.gate.hold() == null)
				&& System.nanoTime() - start < START_PATIENCE) {
			Thread.yield();
		}
	}

	private RefusalReason drop(Entry<?> entry) {
		if (!entry.isDiscardable()) {
			return reject(entry, RefusalReason.FULL);
		}
		entry.claim(Outcome.DROPPED);
		return count(Outcome.DROPPED, RefusalReason.DROPPED);
	}

	private RefusalReason reject(Entry<?> entry, RefusalReason reason) {
		this.queue.observers.recordUnstarted(entry, Outcome.REJECTED);
		return count(Outcome.REJECTED, reason);
	}

	private RefusalReason count(Outcome outcome, RefusalReason reason) {
		this.queue.ledger.countSlotless(outcome);
		this.queue.refusals.count(reason);
		return reason;
	}

}
