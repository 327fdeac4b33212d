package io.github.backpressure.dispatch;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;
import org.jspecify.annotations.Nullable;

/** The steps that end one queue. None of them waits; {@link JointShutdown} does that. */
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
		Capacity capacity = this.queue.capacity;
		capacity.close(followUpsAllowed && !capacity.isClosed());
		if (this.queue.gate != null) {
			this.queue.gate.liftCpuThreshold();
		}
		this.queue.resume();
	}

	void cancelQueued() {
		this.cancelled = true;
		Predicate<Object> cancellable = (item) -> (item instanceof Entry<?> entry) ? entry.isCancellable()
				: PlainEntry.isCancellable(item);
		this.queue.discards.discard(remove(cancellable), Outcome.CANCELLED, null);
	}

	/** Gives up all work, and returns the tasks that had not started. */
	List<Runnable> abort() {
		this.aborted = true;
		List<Entry<?>> queued = remove((item) -> true);
		List<Runnable> unstarted = queued.stream().map(Entry::unstartedTask).toList();
		this.queue.discards.discard(queued, Outcome.ABORTED, RefusalReason.ABORTED);
		this.queue.discards.abortRunning(this.queue.crew.runningEntries());
		return unstarted;
	}

	/** Catches an entry that was between the backlog and its worker during the abort. */
	void abortIfOverdue(Entry<?> started) {
		if (this.aborted) {
			this.queue.discards.abortRunning(List.of(started));
		}
	}

	private List<Entry<?>> remove(Predicate<Object> test) {
		return this.queue.backlog.removeAll(test).stream().<Entry<?>>map(this.queue::entryOfAccepted).toList();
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
