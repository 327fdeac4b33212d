package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;
import org.jspecify.annotations.Nullable;

/**
 * The steps that end one queue. None of them waits; {@link ShutdownCoordinator} does
 * that.
 */
final class Shutdown {

	private final Dispatcher queue;

	private volatile boolean begun;

	private volatile boolean cancelled;

	private volatile boolean aborted;

	private volatile @Nullable ShutdownReport report;

	/** Guarded by this, as is the next. */
	private Map<Outcome, Long> countsAtStart = Map.of();

	private long startedAt;

	Shutdown(Dispatcher queue) {
		this.queue = queue;
	}

	/** Marks the queue as draining, which makes its tasks' submissions follow-up work. */
	synchronized void begin() {
		if (!this.begun) {
			this.countsAtStart = this.queue.ledger.outcomes();
			this.startedAt = System.nanoTime();
			this.begun = true;
		}
	}

	/** Refuses new work, and lets accepted work go on. */
	void close(boolean followUpsAllowed) {
		begin();
		this.queue.capacity.close(followUpsAllowed);
		if (this.queue.gate != null) {
			this.queue.gate.liftCpuThreshold();
		}
		this.queue.resume();
	}

	void cancelQueued() {
		this.cancelled = true;
		Predicate<Object> cancellable = (item) -> (item instanceof Entry<?> entry) ? entry.isCancellable()
				: PlainEntry.isCancellable(item);
		for (Object item : this.queue.backlog.removeAll(cancellable)) {
			this.queue.discards.discard(Items.entryOfAccepted(item, this.queue), Outcome.CANCELLED, null);
		}
		this.queue.discards.announce();
	}

	/** Gives up all work, and returns the tasks that had not started. */
	List<Runnable> abort() {
		this.aborted = true;
		Discards discards = this.queue.discards;
		// Sized first, so that nothing need grow once the items have left the backlog.
		List<Runnable> unstarted = new ArrayList<>(this.queue.capacity.used());
		try {
			for (Object item : this.queue.backlog.removeAll((any) -> true)) {
				Entry<?> entry = Items.entryOfAccepted(item, this.queue);
				Runnable task = unstartedTaskOf(entry);
				// It may have been cancelled, or lent a place, since it was removed.
				if (discards.discard(entry, Outcome.ABORTED, RefusalReason.ABORTED)) {
					unstarted.add(task);
				}
			}
			this.queue.crew.runningEntries().forEach(discards::abortRunning);
		}
		finally {
			discards.announce();
		}
		return unstarted;
	}

	private static Runnable unstartedTaskOf(Entry<?> entry) {
		while (true) {
			try {
				return entry.unstartedTask();
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, 0);
			}
		}
	}

	/** Catches an entry that was between the backlog and its worker during the abort. */
	void abortIfOverdue(Entry<?> started) {
		if (this.aborted) {
			this.queue.discards.abortRunning(started);
			this.queue.discards.announce();
		}
	}

	/** Rejects an item after all, unless the abort or a worker has it by now. */
	boolean takeBack(Object item) {
		// One bare task may be in line many times over.
		AtomicBoolean found = new AtomicBoolean();
		this.queue.backlog.removeAll((other) -> other == item && !found.getAndSet(true));
		boolean taken = found.get() && Items.entryOfAccepted(item, this.queue).claim(Outcome.REJECTED);
		if (taken) {
			this.queue.release(Outcome.REJECTED);
		}
		return taken;
	}

	boolean isBegun() {
		return this.begun;
	}

	boolean isCancelled() {
		return this.cancelled;
	}

	boolean isAborted() {
		return this.aborted;
	}

	/** Returns whether no work is held, and nothing is left that could submit more. */
	boolean isAtRest() {
		return this.queue.capacity.used() == 0 && this.queue.crew.isAtRest() && this.queue.discards.isAtRest();
	}

	/** Writes the report, unless there is one, and returns it. */
	synchronized ShutdownReport conclude(ShutdownMode mode, boolean inTime) {
		ShutdownReport report = this.report;
		if (report == null) {
			int running = this.queue.crew.running();
			report = new ShutdownReport(this.queue.name(), mode, inTime && running == 0,
					Duration.ofNanos(System.nanoTime() - this.startedAt), since(Outcome.COMPLETED),
					since(Outcome.FAILED), since(Outcome.CANCELLED), since(Outcome.ABORTED), running);
			this.report = report;
		}
		return report;
	}

	private synchronized long since(Outcome outcome) {
		return this.queue.ledger.get(outcome) - this.countsAtStart.getOrDefault(outcome, 0L);
	}

	@Nullable ShutdownReport report() {
		return this.report;
	}

}
