package io.github.backpressure.dispatch;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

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

	private final Dispatcher queue;

	private final Capacity capacity;

	private final Backlog backlog;

	private final Crew crew;

	private final @Nullable Gate gate;

	Intake(Dispatcher queue) {
		this.queue = queue;
		this.capacity = queue.capacity;
		this.backlog = queue.backlog;
		this.crew = queue.crew;
		this.gate = queue.gate;
	}

	/** Accepts an entry, or a bare task, or deals with it as the overflow policy says. */
	void submit(Object item) {
		Worker parent = Worker.current();
		boolean followUp = parent != null && parent.queue.isShutdown();
		boolean sprinting = this.crew.watch.seemsSprinting();
		if (this.gate != null && !sprinting && this.gate.isHeapFull(this.capacity.used() - this.crew.busy())) {
			throw reject(this.queue.entryOf(item), RefusalReason.HEAP_FULL);
		}
		boolean othersFirst = this.capacity.waiting() > 0 && this.queue.settings().overflow() == Overflow.BLOCK;
		long ticket = othersFirst ? Capacity.FULL : this.capacity.tryTake(followUp);
		if (ticket < 0) {
			overflow(this.queue.entryOf(item), ticket, parent, followUp);
		}
		else {
			enqueue(item, parent,
					(ticket & SAMPLE_MASK) == 0 || isWorthTiming(item, sprinting) || this.queue.isRecording());
		}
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
				Entry<?> entry = this.queue.entryOf(item);
				item = entry;
				if (timed && entry.submittedAt == Entry.UNTIMED) {
					entry.submittedAt = this.queue.nanoTime();
				}
				entry.parent = (parent != null) ? parent.family() : null;
			}
			this.backlog.add(item);
		}
		catch (OutOfMemoryError ex) {
			this.queue.release(Outcome.REJECTED);
			throw ex;
		}
		this.crew.call();
		if (parent != null) {
			parent.adopt((Entry<?>) item);
		}
		this.queue.afterEnqueue();
	}

	private void overflow(Entry<?> entry, long answer, @Nullable Worker parent, boolean followUp) {
		if (answer == Capacity.CLOSED) {
			throw reject(entry, RefusalReason.CLOSED);
		}
		switch (this.queue.settings().overflow()) {
			case REJECT -> throw reject(entry, RefusalReason.FULL);
			case BLOCK -> {
				// The wait for room counts toward the deadline.
				entry.submittedAt = this.queue.nanoTime();
				awaitSlot(entry, followUp);
				enqueue(entry, parent, true);
			}
			case CALLER_RUNS -> {
				entry.start();
				entry.run((ended, outcome) -> this.queue.ledger.countSlotless(outcome));
			}
			case DROP_NEWEST -> drop(entry);
			case DROP_OLDEST -> replaceOldest(entry, parent);
		}
	}

	private void awaitSlot(Entry<?> entry, boolean followUp) {
		this.queue.ledger.countBlocked();
		long start = System.nanoTime();
		long ticket;
		try {
			ticket = this.capacity.take(followUp, this.queue.settings().blockTimeout().toNanos());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw reject(entry, RefusalReason.INTERRUPTED);
		}
		finally {
			this.queue.ledger.addBlockedTime(System.nanoTime() - start);
		}
		if (ticket < 0) {
			throw reject(entry, (ticket == Capacity.CLOSED) ? RefusalReason.CLOSED : RefusalReason.TIMED_OUT);
		}
	}

	/**
	 * Hands the victim's slot straight to the newcomer, so nobody can take it between.
	 */
	private void replaceOldest(Entry<?> newcomer, @Nullable Worker parent) {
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
			drop(newcomer);
			return;
		}
		try {
			enqueue(newcomer, parent, true);
		}
		finally {
			announceDropped(victim);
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

	private void drop(Entry<?> entry) {
		if (!entry.isDiscardable()) {
			throw reject(entry, RefusalReason.FULL);
		}
		entry.claim(Outcome.DROPPED);
		announceDropped(entry);
	}

	private void announceDropped(Entry<?> entry) {
		this.queue.ledger.countSlotless(Outcome.DROPPED);
		this.queue.refusals.count(RefusalReason.DROPPED, 1);
		entry.announce(Outcome.DROPPED, null, this.queue.refusals.exception(RefusalReason.DROPPED));
	}

	private RejectedExecutionException reject(Entry<?> entry, RefusalReason reason) {
		this.queue.recordUnstarted(entry, Outcome.REJECTED);
		this.queue.ledger.countSlotless(Outcome.REJECTED);
		this.queue.refusals.count(reason, 1);
		return this.queue.refusals.exception(reason);
	}

}
