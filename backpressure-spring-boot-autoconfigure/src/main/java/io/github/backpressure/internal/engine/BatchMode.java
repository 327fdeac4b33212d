package io.github.backpressure.internal.engine;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * The fast path for tiny tasks. A worker that has run several in a row will be back at
 * the backlog sooner than another could wake, so it stays the searcher while it runs
 * more. Producers then wake nobody, and clocks and the gate see only a sample of tasks.
 * The watchdog ends the batch if its pace drops. Confined to the worker's thread.
 */
final class BatchMode implements WorkerSignal.Searcher {

	/**
	 * Under this run time, handing a task to a second thread costs more than the task.
	 */
	private static final long TINY_NANOS = TimeUnit.MICROSECONDS.toNanos(2);

	private static final int TINY_TASKS_TO_BEGIN = 8;

	/** About what it costs to park and be woken, so a wait this long is free. */
	private static final long LINGER_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

	private static final int POLLS_BETWEEN_TIMINGS = 128;

	/** The gate still judges and measures a task this often, to keep its costs fresh. */
	private static final int POLLS_BETWEEN_JUDGEMENTS = 512;

	private final WorkerSignal signal;

	private final TaskPoller poller;

	private final TaskRunner runner;

	private final GateClient gate;

	private final BooleanSupplier allowed;

	private final WatchdogTimer timer;

	private final Supplier<@Nullable Runnable> successors = this::nextBareTask;

	/** The class of bare task that the running entry stands for. */
	private Class<?> bareType = Void.class;

	private int tinyTasks;

	private int pollsWhenTimed;

	private int pollsWhenJudged;

	/**
	 * Creates a worker's batch mode.
	 * @param allowed false while a setting needs the clock for every task
	 */
	BatchMode(WorkerSignal signal, TaskPoller poller, TaskRunner runner, BooleanSupplier allowed, WatchdogTimer timer) {
		this.signal = signal;
		this.poller = poller;
		this.runner = runner;
		this.gate = poller.gate;
		this.allowed = allowed;
		this.timer = timer;
	}

	void reset() {
		this.tinyTasks = 0;
	}

	/** Notes a run time, and runs a batch if it is due. The caller must then signal. */
	void afterRun(long runNanos) {
		this.tinyTasks = (runNanos < TINY_NANOS) ? this.tinyTasks + 1 : 0;
		if (this.tinyTasks < TINY_TASKS_TO_BEGIN || !this.allowed.getAsBoolean() || !this.signal.beginBatch(this)) {
			return;
		}
		try {
			this.timer.tickWithin(WatchdogTimer.FAST_NANOS);
			while (isUnderway() && (runNext() || linger())) {
				// Each round has run a task, or has seen one arrive.
			}
		}
		finally {
			reset();
			this.runner.countBatch();
			this.signal.stepDown(this);
		}
	}

	private boolean isUnderway() {
		return this.signal.isSearcher(this) && this.allowed.getAsBoolean();
	}

	private boolean runNext() {
		int polls = polls();
		boolean judgementDue = this.gate.isGated() && polls - this.pollsWhenJudged >= POLLS_BETWEEN_JUDGEMENTS;
		Entry<?> entry = judgementDue ? null : this.poller.pollExempt();
		if (entry == null && this.gate.isGated() && this.poller.isWorthPolling()) {
			this.pollsWhenJudged = polls;
			// This poll gives up the concurrency permit, after which the queue may end.
			this.runner.countBatch();
			entry = this.poller.poll();
		}
		if (entry == null) {
			return false;
		}
		boolean sampled = entry.submittedAt != Entry.UNTIMED;
		if (!sampled && !this.gate.hasPermit() && entry instanceof PlainEntry plain) {
			this.bareType = plain.handle().getClass();
			plain.continueWith(this.successors);
		}
		boolean timed = sampled && polls - this.pollsWhenTimed >= POLLS_BETWEEN_TIMINGS;
		if (timed) {
			this.pollsWhenTimed = polls;
		}
		this.runner.run(entry, timed);
		return true;
	}

	/** Counts the bare task that has just returned, if another can follow it at once. */
	private @Nullable Runnable nextBareTask() {
		// An abort halts the backlog before it interrupts, so no task misses the signal.
		Thread.interrupted();
		if (!isUnderway() || this.runner.children() != null) {
			return null;
		}
		Runnable next = this.poller.pollBare(this.bareType);
		if (next != null) {
			this.runner.completeInBatch();
		}
		return next;
	}

	/**
	 * Waits a moment for more tasks; false if none comes, or the gate holds the head. It
	 * lets tasks gather first, or it would take the producer's cache lines for each one.
	 */
	private boolean linger() {
		long start = System.nanoTime();
		for (long waited = 0; !this.poller.isHeld() && waited < LINGER_NANOS;) {
			Thread.yield();
			waited = System.nanoTime() - start;
			if (waited >= TINY_NANOS && this.poller.isWorthPolling()) {
				return true;
			}
		}
		return false;
	}

	@Override
	public int polls() {
		return this.poller.polls();
	}

	/** Leaves room for a worker that shares its core with the producers. */
	@Override
	public long maxNanosPerPoll() {
		return 4 * TINY_NANOS;
	}

}
