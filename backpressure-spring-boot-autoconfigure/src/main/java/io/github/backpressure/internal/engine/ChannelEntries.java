package io.github.backpressure.internal.engine;

import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jspecify.annotations.Nullable;

/** What a channel may do with its queue and its {@link ChannelEntry entries}. */
public final class ChannelEntries {

	/** Gives the counter of ids, which only producers write, its own cache line. */
	private static final int PADDING = 8;

	/** Added to an id, gives a position ahead of all that were handed out. */
	private static final long FRONT = Long.MIN_VALUE;

	private final AtomicLongArray numbers = new AtomicLongArray(2 * PADDING);

	private final BiConsumer<ChannelEntry<?>, RunResult> arrangeRetry = this::arrangeRetry;

	private final Intake intake;

	private final Capacity capacity;

	private final Backlog backlog;

	private final Consumers consumers;

	private final Discards discards;

	private final Deadline deadline;

	private final Shutdown shutdown;

	private final Ledger ledger;

	ChannelEntries(Intake intake, Capacity capacity, Backlog backlog, Consumers consumers, Discards discards,
			Deadline deadline, Shutdown shutdown, Ledger ledger) {
		this.intake = intake;
		this.capacity = capacity;
		this.backlog = backlog;
		this.consumers = consumers;
		this.discards = discards;
		this.deadline = deadline;
		this.shutdown = shutdown;
		this.ledger = ledger;
	}

	/**
	 * Finds an entry a slot as the overflow policy says. One that gets none is counted,
	 * but not announced.
	 * @param entry a new entry
	 * @param mayWait false makes a blocking queue refuse at once
	 * @return why the entry got no slot, or null if it got one
	 */
	public @Nullable RefusalReason offer(ChannelEntry<?> entry, boolean mayWait) {
		RefusalReason reason = this.intake.offer(entry, mayWait ? Long.MAX_VALUE : 0);
		if (reason == null) {
			this.shutdown.sweepAgain();
		}
		return reason;
	}

	/** Counts a submission that has ended without needing a slot. */
	public void countSlotless(Object item, Outcome outcome) {
		this.ledger.countSlotless(item.getClass().getName(), outcome);
	}

	/** Ends the waiting entries that pass the test, which runs under a lock. */
	public void withdrawAll(Predicate<Entry<?>> test, Outcome outcome) {
		this.backlog.removeAll(test).forEach((entry) -> this.discards.withdraw(entry, outcome));
	}

	/**
	 * Runs entries on the calling thread, in place of their own {@code attempt}.
	 * @param max the most to take; only the first is waited for
	 * @param timeoutNanos how long to wait
	 * @param work runs the batch, in which some may have been settled already
	 * @return whether there was a batch
	 */
	public boolean pull(int max, long timeoutNanos, Consumer<List<ChannelEntry<?>>> work) throws InterruptedException {
		return ((PullConsumers) this.consumers).pull(max, timeoutNanos, work);
	}

	/** Returns whether the calling thread may still submit. */
	public boolean isOpen() {
		return this.intake.isOpen();
	}

	/** Returns whether the queue is closed to all, and holds no work. */
	public boolean isExhausted() {
		return this.capacity.isExhausted();
	}

	/** Returns a number higher than any before it. */
	public long nextNumber() {
		return this.numbers.incrementAndGet(PADDING);
	}

	/** Puts an entry that has a slot at the back of the backlog. */
	public void enqueue(ChannelEntry<?> entry) {
		this.backlog.add(entry);
	}

	/** Keeps an entry aside until {@link #rejoin}. Runs no application code. */
	public void setAside(ChannelEntry<?> entry) {
		this.backlog.setAside(entry);
	}

	/** Gives an entry the position that it would have had, if it is still aside. */
	public void rejoin(ChannelEntry<?> entry) {
		this.backlog.bringBack(entry);
		this.consumers.signal();
	}

	/** Ends and announces a waiting entry on this thread; false if it is not waiting. */
	public boolean withdraw(ChannelEntry<?> entry, Outcome outcome) {
		return this.discards.withdraw(entry, outcome);
	}

	/** Releases the slot of an entry that is not wanted after all, and tells nobody. */
	public void giveUp(ChannelEntry<?> entry, Outcome outcome) {
		if (entry.claim(outcome)) {
			this.discards.onWithdrawn(entry, outcome);
		}
	}

	/** Sets an entry aside after a run, until its next is due. */
	public void waitAgain(ChannelEntry<?> entry, RunResult result) {
		if (!OutOfMemory.tolerate(this.arrangeRetry, entry, result)) {
			// The next attempt cannot be arranged, so the last one's failure stands.
			withdraw(entry, Outcome.FAILED);
		}
	}

	private void arrangeRetry(ChannelEntry<?> entry, RunResult result) {
		setAside(entry);
		Runnable due = () -> {
			entry.position = result.first() ? FRONT + entry.id() : nextNumber();
			rejoin(entry);
		};
		this.deadline.watch();
		// A shutdown that has swept the backlog must get the entry before a worker can.
		this.shutdown.sweepAgain();
		entry.onWaitingAgain();
		if (result.delayNanos() == 0) {
			due.run();
			return;
		}
		entry.retryTimer = SharedScheduler.schedule(due, result.delayNanos());
		if (entry.isSettled()) {
			entry.onSettled();
		}
	}

}
