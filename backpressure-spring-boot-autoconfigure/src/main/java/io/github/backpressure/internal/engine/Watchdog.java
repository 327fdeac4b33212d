package io.github.backpressure.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * Does what workers cannot while they are all occupied: expires late work, times out long
 * work, runs awaited children, replaces a searching worker that has stopped polling, and
 * retries failed thread starts. Confined to the timer thread.
 */
final class Watchdog {

	/** How long work waits for a first thread before its futures are failed. */
	private static final int TICKS_WITHOUT_THREAD = 200;

	private final WorkerSignal signal;

	private final WorkerPool pool;

	private final Compensator compensator;

	private final Backlog backlog;

	private final Capacity capacity;

	private final Deadline deadline;

	private final Timeout timeout;

	private final Consumers consumers;

	private final Discards discards;

	private final Shutdown shutdown;

	private final boolean gated;

	private WorkerSignal.@Nullable Searcher searcher;

	private int searcherPolls;

	private long searcherSeenAt;

	private int ticksWithoutThread;

	Watchdog(WorkerSignal signal, WorkerPool pool, Compensator compensator, Backlog backlog, Capacity capacity,
			Deadline deadline, Timeout timeout, Consumers consumers, Discards discards, Shutdown shutdown,
			boolean gated) {
		this.signal = signal;
		this.pool = pool;
		this.compensator = compensator;
		this.backlog = backlog;
		this.capacity = capacity;
		this.deadline = deadline;
		this.timeout = timeout;
		this.consumers = consumers;
		this.discards = discards;
		this.shutdown = shutdown;
		this.gated = gated;
	}

	/** Does one tick's work, and returns the nanoseconds until the next is needed. */
	long tick() {
		long now = System.nanoTime();
		replaceSlowSearcher(now);
		boolean poolLimited = this.pool.tick(now);
		long compensatorNanos = this.compensator.tick(now);
		boolean hasWork = this.backlog.hasWork();
		// Work that is paused or set aside can expire too.
		boolean expiring = this.deadline.isSet() && this.capacity.used() > 0;
		if (expiring) {
			this.deadline.sweep();
		}
		boolean shortOfThreads = hasWork && this.pool.isShortOfThreads();
		this.ticksWithoutThread = (shortOfThreads && this.pool.workers().isEmpty()) ? this.ticksWithoutThread + 1 : 0;
		if (this.ticksWithoutThread >= TICKS_WITHOUT_THREAD) {
			this.discards.discardWhile((any) -> true, Discard.NO_THREAD);
		}
		long timeoutNanos = this.timeout.isSet() ? this.timeout.sweep(this.consumers.runs()) : WatchdogTimer.NEVER;
		boolean announcing = this.discards.tick(now);
		boolean hasKeys = this.backlog.keys.tick();
		long nanos = WatchdogTimer.NEVER;
		if (this.signal.isBatching()) {
			nanos = WatchdogTimer.FAST_NANOS;
		}
		else if (expiring || shortOfThreads) {
			nanos = WatchdogTimer.STEADY_NANOS;
		}
		else if (this.shutdown.isUnderway() || announcing || hasKeys || poolLimited || (hasWork && this.gated)) {
			nanos = WatchdogTimer.SLOW_NANOS;
		}
		return Math.min(nanos, Math.min(compensatorNanos, timeoutNanos));
	}

	/** A batch may have met a slow task, and a worker may be stuck in a strategy. */
	private void replaceSlowSearcher(long now) {
		WorkerSignal.Searcher searcher = this.signal.searcher();
		int polls = (searcher != null) ? searcher.polls() : 0;
		if (searcher != null && searcher.equals(this.searcher)) {
			long due = (now - this.searcherSeenAt) / searcher.maxNanosPerPoll();
			if (due == 0) {
				return;
			}
			if (polls - this.searcherPolls < due) {
				this.signal.stepDown(searcher);
			}
		}
		this.searcher = searcher;
		this.searcherPolls = polls;
		this.searcherSeenAt = now;
	}

}
