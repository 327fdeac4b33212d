package io.github.backpressure.internal.engine;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import org.jspecify.annotations.Nullable;

/** The engine as the owner of {@link ChannelEntry parcels} uses it. */
public final class ChannelEntries {

	private final Dispatcher queue;

	ChannelEntries(Dispatcher queue) {
		this.queue = queue;
	}

	/** Returns a number for a parcel, higher than any before it. */
	public long nextNumber() {
		return this.queue.intake.nextNumber();
	}

	/**
	 * Finds a parcel a slot as the overflow policy says. One that gets none is counted,
	 * but not announced.
	 * @param parcel a new parcel
	 * @param mayWait false makes a blocking queue refuse at once
	 * @return why the parcel got no slot, or null if it got one
	 */
	public @Nullable RefusalReason offer(ChannelEntry<?> parcel, boolean mayWait) {
		return this.queue.intake.offer(parcel, mayWait);
	}

	/** Counts a submission that has ended without needing a slot. */
	public void countSlotless(Outcome outcome) {
		this.queue.ledger.countSlotless(outcome);
	}

	/**
	 * Ends the waiting parcels that pass the test, which runs under a lock and must be
	 * quick.
	 */
	public void withdrawAll(Predicate<Object> test, Outcome outcome) {
		for (Object item : this.queue.backlog.removeAll(test)) {
			((ChannelEntry<?>) item).withdraw(outcome);
		}
	}

	/**
	 * Runs parcels on the calling thread, in place of their own {@code attempt}.
	 * @param max the most to take; only the first is waited for
	 * @param timeoutNanos how long to wait
	 * @param work runs the batch, in which some may have been settled already
	 * @return whether there was a batch
	 */
	public boolean pull(int max, long timeoutNanos, Consumer<List<ChannelEntry<?>>> work) throws InterruptedException {
		return Objects.requireNonNull(this.queue.crew.pulls, "This queue has workers").pull(max, timeoutNanos, work);
	}

	/** Returns whether the calling thread may still submit. */
	public boolean isOpen() {
		return !this.queue.shutdown.isBegun() || !this.queue.capacity.isClosedTo(Intake.isFollowUp(Worker.current()));
	}

	/** Returns whether the queue is closed to all, and holds no work. */
	public boolean isExhausted() {
		return this.queue.capacity.isClosedTo(true) && this.queue.capacity.used() == 0;
	}

	/** Returns the exception that stands for a refusal. */
	public RejectedExecutionException exceptionFor(RefusalReason reason) {
		return this.queue.refusals.exception(reason);
	}

}
