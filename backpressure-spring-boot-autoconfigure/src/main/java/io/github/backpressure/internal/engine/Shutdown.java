package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Outcome;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;
import org.jspecify.annotations.Nullable;

/** The steps that end one queue, and its report. */
public final class Shutdown {

	/*
	 * Each step may be repeated, and by several threads. Work that gets its slot before a
	 * step and reaches the backlog after it sees the step's flag in the lifecycle. Those
	 * who wait for the end poll, which spares workers a signal after every task.
	 */

	public static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	/** How long a task gets to end once its commit has been answered. */
	private static final long AFTER_COMMIT_NANOS = TimeUnit.SECONDS.toNanos(1);

	private final AtomicBoolean terminated = new AtomicBoolean();

	private final String queue;

	private final Lifecycle lifecycle;

	private final Capacity capacity;

	private final Backlog backlog;

	private final Consumers consumers;

	private final WorkerSignal signal;

	private final Ledger ledger;

	private final Discards discards;

	private final Runnable onClosed;

	private final Runnable onTerminated;

	private volatile @Nullable ShutdownReport report;

	/** Whether an abort has left a task running, to learn the answer to its commit. */
	private volatile boolean abortDeferred;

	@GuardedBy("this")
	private Map<Outcome, Long> countsAtStart = Map.of();

	@GuardedBy("this")
	private long startedAt;

	Shutdown(String queue, Lifecycle lifecycle, Capacity capacity, Backlog backlog, Consumers consumers,
			WorkerSignal signal, Ledger ledger, Discards discards, Runnable onClosed, Runnable onTerminated) {
		this.queue = queue;
		this.lifecycle = lifecycle;
		this.capacity = capacity;
		this.backlog = backlog;
		this.consumers = consumers;
		this.signal = signal;
		this.ledger = ledger;
		this.discards = discards;
		this.onClosed = onClosed;
		this.onTerminated = onTerminated;
	}

	/** Marks the queue as shutting down, so what its tasks submit is follow-up work. */
	private synchronized void begin() {
		if (!this.lifecycle.shuttingDown) {
			this.countsAtStart = this.ledger.outcomes();
			this.startedAt = System.nanoTime();
			this.lifecycle.shuttingDown = true;
		}
	}

	/** Marks the queue as shutting down, by a shutdown that must end in time. */
	public void begin(Duration timeout) {
		this.discards.outOfMemory().stopRetryingAfter(timeout);
		begin();
	}

	/** Refuses new work, and lets accepted work go on, that of a paused queue too. */
	public void close(boolean followUpsAllowed) {
		begin();
		this.capacity.close(followUpsAllowed);
		this.onClosed.run();
	}

	/** Refuses new work, and cancels the queued work that can be cancelled. */
	public void cancel() {
		this.capacity.close(false);
		this.lifecycle.cancelled = true;
		this.backlog.removeAll(Entry::isCancellable)
			.forEach((entry) -> this.discards.discard(entry, Discard.CANCELLED));
		this.discards.announce();
	}

	/** Refuses new work, gives up accepted work, and returns the unstarted tasks. */
	public List<Runnable> shutdownNow() {
		// Sized first, so that it need not grow once an entry has left the backlog.
		List<Runnable> unstarted = new ArrayList<>(this.capacity.used());
		begin();
		abort(unstarted);
		close(false);
		return unstarted;
	}

	/**
	 * Refuses new work, and gives up accepted work, one entry at a time.
	 * @param unstarted receives the tasks that had not run, if anyone takes them over
	 */
	public void abort(@Nullable List<Runnable> unstarted) {
		this.capacity.close(false);
		this.backlog.halt();
		this.lifecycle.aborted = true;
		try {
			for (Entry<?> entry; (entry = this.backlog.drainNext()) != null;) {
				abort(entry, unstarted);
			}
			this.consumers.runs().forEach((run) -> this.discards.interrupt(run.entry(), Discard.ABORTED));
			if (hasUnsettledRuns()) {
				this.abortDeferred = true;
			}
		}
		finally {
			this.discards.announce();
		}
	}

	private void abort(Entry<?> entry, @Nullable List<Runnable> unstarted) {
		Runnable task = null;
		try {
			task = (unstarted != null) ? entry.handBack() : null;
		}
		finally {
			// The entry may have been cancelled, or started for its parent, meanwhile.
			if (this.discards.discard(entry, Discard.ABORTED) && unstarted != null && task != null) {
				unstarted.add(task);
			}
		}
	}

	/** Repeats the shutdown's sweep of the backlog, which may have missed an entry. */
	void sweepAgain() {
		if (this.lifecycle.aborted) {
			abort(null);
		}
		else if (this.lifecycle.cancelled) {
			cancel();
		}
	}

	public boolean isShutdown() {
		return this.capacity.isClosed();
	}

	/** Returns whether no work is held, and nothing is left that could submit more. */
	public boolean isAtRest() {
		return this.capacity.used() == 0 && this.signal.permitsInUse() == 0 && isAnnounced();
	}

	/** Returns whether the futures of all discarded work have ended. */
	public boolean isAnnounced() {
		return this.discards.isAtRest();
	}

	/** Returns a count that rises whenever the queue accepts work. */
	public long slotsTaken() {
		return this.capacity.taken();
	}

	boolean isUnderway() {
		return this.lifecycle.shuttingDown && !isTerminated();
	}

	public boolean isTerminated() {
		// Latched, as a worker that was woken earlier may still take a permit and poll.
		if (!this.terminated.get() && this.capacity.isClosedTo(true) && isAtRest()
				&& !this.terminated.getAndSet(true)) {
			this.onTerminated.run();
		}
		return this.terminated.get();
	}

	public boolean awaitTermination(long timeoutNanos) throws InterruptedException {
		long start = System.nanoTime();
		while (!isTerminated()) {
			if (Thread.interrupted()) {
				throw new InterruptedException();
			}
			long elapsed = System.nanoTime() - start;
			if (elapsed >= timeoutNanos) {
				return false;
			}
			long pause = Math.max(POLL_NANOS, Math.min(elapsed / 100, WatchdogTimer.SLOW_NANOS));
			LockSupport.parkNanos(this, Math.min(pause, timeoutNanos - elapsed));
		}
		return true;
	}

	private boolean hasUnsettledRuns() {
		return this.consumers.runs().stream().anyMatch((run) -> !run.entry().isSettled());
	}

	/** Writes the report, unless there is one, once every task has its outcome. */
	public ShutdownReport conclude(ShutdownMode mode) {
		if (this.abortDeferred && this.report == null) {
			awaitCommits();
		}
		return writeReport(mode);
	}

	private void awaitCommits() {
		boolean interrupted = false;
		long start = System.nanoTime();
		for (long unsettledAt = start; !isAtRest() && System.nanoTime() - unsettledAt < AFTER_COMMIT_NANOS;) {
			if (hasUnsettledRuns() && System.nanoTime() - start < PendingCall.ANSWER_NANOS) {
				unsettledAt = System.nanoTime();
			}
			interrupted |= Thread.interrupted();
			LockSupport.parkNanos(this, POLL_NANOS);
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

	private synchronized ShutdownReport writeReport(ShutdownMode mode) {
		ShutdownReport report = this.report;
		if (report == null) {
			int running = isTerminated() ? 0 : this.consumers.runs().size();
			boolean complete = running == 0 && isAnnounced() && (mode == ShutdownMode.ABORT || !this.lifecycle.aborted);
			report = new ShutdownReport(this.queue, mode, complete,
					Duration.ofNanos(System.nanoTime() - this.startedAt), since(Outcome.COMPLETED),
					since(Outcome.FAILED) + since(Outcome.TIMED_OUT), since(Outcome.CANCELLED), since(Outcome.ABORTED),
					running);
			this.report = report;
		}
		return report;
	}

	@GuardedBy("this")
	private long since(Outcome outcome) {
		return this.ledger.get(outcome) - this.countsAtStart.getOrDefault(outcome, 0L);
	}

	public @Nullable ShutdownReport report() {
		return this.report;
	}

}
