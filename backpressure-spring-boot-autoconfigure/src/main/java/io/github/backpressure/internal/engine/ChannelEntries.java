package io.github.backpressure.internal.engine;

import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.OutOfMemory;
import org.jspecify.annotations.Nullable;

/** The engine as a channel and its {@link ChannelEntry entries} use it. */
public final class ChannelEntries implements ChannelEntry.ChannelHost {

	/**
	 * Gives the count of numbers, which only producers write, a cache line of its own.
	 */
	private static final int PADDING = 8;

	private final AtomicLongArray numbers = new AtomicLongArray(2 * PADDING);

	private final Intake intake;

	private final Backlog backlog;

	private final Consumers consumers;

	private final Discards discards;

	private final Deadline deadline;

	private final Shutdown shutdown;

	private final Ledger ledger;

	ChannelEntries(Intake intake, Backlog backlog, Consumers consumers, Discards discards, Deadline deadline,
			Shutdown shutdown, Ledger ledger) {
		this.intake = intake;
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
		return this.shutdown.isExhausted();
	}

	@Override
	public long nextNumber() {
		return this.numbers.incrementAndGet(PADDING);
	}

	@Override
	public void enqueue(ChannelEntry<?> entry) {
		this.backlog.add(entry);
	}

	@Override
	public void setAside(ChannelEntry<?> entry) {
		this.backlog.setAside(entry);
	}

	@Override
	public void rejoin(ChannelEntry<?> entry) {
		this.backlog.bringBack(entry);
		this.consumers.signal();
	}

	@Override
	public boolean withdraw(ChannelEntry<?> entry, Outcome outcome) {
		return this.discards.withdraw(entry, outcome);
	}

	@Override
	public void afterAdding() {
		this.deadline.watch();
		this.shutdown.sweepAgain();
	}

	@Override
	public void onWithdrawn(Entry<?> entry, Outcome outcome) {
		this.discards.onWithdrawn(entry, outcome);
	}

	@Override
	public RejectedExecutionException exceptionFor(RefusalReason reason) {
		return this.discards.exceptionFor(reason);
	}

	@Override
	public TimeoutException timeoutOf(Entry<?> entry) {
		return this.discards.timeoutOf(entry);
	}

	@Override
	public OutOfMemory outOfMemory() {
		return this.discards.outOfMemory();
	}

}
