package io.github.backpressure.internal.engine;

import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

import io.github.backpressure.Outcome;
import org.jspecify.annotations.Nullable;

/** Runs entries on one thread, a worker's or a caller's, and accounts for them. */
final class TaskRunner implements Entry.Runner {

	/*
	 * Confined to its thread, but for the volatile fields and `entry`. The entry is
	 * published before it is started, and an abort raises its flag before it reads the
	 * entry, so either the abort finds the entry or the runner finds the flag.
	 *
	 * `runningSince` is cleared before a timed entry is published, so whoever reads the
	 * entry and then the time never takes an earlier task's. An entry that is not timed
	 * keeps the time of the last one that was, which in a batch is a moment ago.
	 */

	private static final ThreadLocal<@Nullable TaskRunner> CURRENT = new ThreadLocal<>();

	final Lifecycle lifecycle;

	final RetryAfter retryAfter;

	private final TaskPoller poller;

	private final GateClient gate;

	private final Ledger ledger;

	private final Discards discards;

	private final Timeout timeout;

	private final Timings timings;

	private final WatchdogTimer timer;

	private final AtomicReference<@Nullable Entry<?>> entry = new AtomicReference<>();

	private volatile @Nullable ChildTasks children;

	private volatile long runningSince = Entry.UNTIMED;

	/** The task's waits that its timeout does not count. */
	private volatile Run.Waits waits = Run.Waits.NONE;

	private volatile @Nullable String blockedOn;

	private @Nullable ChildTasks parent;

	private @Nullable TaskThread thread;

	/**
	 * Whether the thread is the application's, whose interrupts are not ours to clear.
	 */
	private boolean onCaller;

	/** The runner of the task from which a caller came. */
	private @Nullable TaskRunner outer;

	private long startedAt;

	private long runNanos;

	/** The kind of a batch's latest tasks, which are added to its count together. */
	private String batchKind = "";

	private int batchCompleted;

	TaskRunner(Lifecycle lifecycle, TaskPoller poller, Ledger ledger, Discards discards, Timeout timeout,
			Timings timings, WatchdogTimer timer) {
		this.lifecycle = lifecycle;
		this.poller = poller;
		this.gate = poller.gate;
		this.retryAfter = poller.retryAfter;
		this.ledger = ledger;
		this.discards = discards;
		this.timeout = timeout;
		this.timings = timings;
		this.timer = timer;
	}

	/** Returns the runner of the calling thread, if that runs tasks of any queue. */
	static @Nullable TaskRunner current() {
		return CURRENT.get();
	}

	/** Notes the queue that the calling thread's task waits for, or null afterwards. */
	static void noteBlockedOn(@Nullable String queue) {
		TaskRunner runner = current();
		if (runner != null) {
			runner.blockedOn = queue;
		}
	}

	/** Returns whether the calling thread is in a task of a queue. */
	static boolean isWithin(Lifecycle queue) {
		TaskRunner runner = current();
		while (runner != null && (runner.lifecycle != queue || runner.entry() == null)) {
			runner = runner.outer;
		}
		return runner != null;
	}

	void bindToThread() {
		CURRENT.set(this);
		this.thread = TaskThread.bind();
	}

	static void unbindFromThread() {
		CURRENT.remove();
		TaskThread.unbind();
	}

	void runOnCaller(CallerEntry<?> entry) {
		this.onCaller = true;
		this.outer = current();
		CURRENT.set(this);
		try {
			this.thread = TaskThread.here();
			run(entry, true);
		}
		finally {
			CURRENT.set(this.outer);
		}
	}

	/**
	 * Runs an entry, and then the stages that depend on its future.
	 * @param timed whether to read the clock
	 * @return the entry's run time in nanoseconds, or zero if it was not timed
	 */
	long run(Entry<?> entry, boolean timed) {
		this.runNanos = 0;
		if (timed) {
			this.runningSince = Entry.UNTIMED;
			VarHandle.storeStoreFence();
		}
		if (timed || !this.batchKind.equals(entry.profile.kind())) {
			countBatch();
			this.batchKind = entry.profile.kind();
		}
		// No fence here or at the reset: the atomic update that follows each is one.
		this.entry.setOpaque(entry);
		if (!entry.start(Objects.requireNonNull(this.thread))) {
			this.entry.set(null);
			this.poller.release(null);
			return 0;
		}
		if (entry.parent instanceof ChildTasks parent) {
			this.parent = parent;
		}
		this.gate.start(entry);
		this.startedAt = timed ? this.timings.nanoTime() : Entry.UNTIMED;
		try {
			if (timed) {
				this.runningSince = this.startedAt;
				this.timeout.watch();
			}
			this.discards.abortIfLate(entry);
			entry.run(this);
		}
		finally {
			clearInterrupt(entry);
			if (this.waits.hasAny()) {
				this.waits = Run.Waits.NONE;
			}
			if (this.parent != null) {
				this.parent = null;
			}
			ChildTasks children = this.children;
			if (children != null) {
				this.children = null;
				children.onParentEnded();
			}
		}
		return this.runNanos;
	}

	private void clearInterrupt(Entry<?> entry) {
		if (!this.onCaller || entry.isDiscarded()) {
			Thread.interrupted();
		}
	}

	@Override
	public void afterRun(Entry<?> entry, @Nullable Outcome outcome) {
		// An interrupt that was meant for the task must not hit its dependent stages.
		clearInterrupt(entry);
		boolean timed = this.startedAt != Entry.UNTIMED;
		this.runNanos = timed ? this.timings.nanoTime() - this.startedAt : 0;
		// Before the listeners, whose waits the gate would take for the task's.
		this.poller.release((outcome != null) ? outcome : Outcome.FAILED);
		try {
			if (timed) {
				this.timings.record(entry, outcome, this.startedAt, this.runNanos);
			}
		}
		catch (Throwable ex) {
			// In practice a full heap. A lost timing must not cost the slot.
		}
		this.entry.setOpaque(null);
		if (outcome == Outcome.COMPLETED && !timed) {
			this.ledger.shares.release(entry);
			completeInBatch();
		}
		else if (outcome != null) {
			this.ledger.release(entry, outcome);
		}
	}

	/** Frees the slot of a task of the current kind, and counts that kind later. */
	void completeInBatch() {
		this.batchCompleted++;
		this.ledger.release(Outcome.COMPLETED);
	}

	/** Brings the count of the batch's kind up to date. */
	void countBatch() {
		if (this.batchCompleted > 0) {
			this.ledger.kinds.count(this.batchKind, Outcome.COMPLETED, this.batchCompleted);
			this.batchCompleted = 0;
		}
	}

	/** Runs an entry that has no slot, within the current run and on its permit. */
	void runInline(Entry<?> inner) {
		Entry<?> outer = entry();
		if (outer == null) {
			this.runningSince = this.timings.nanoTime();
			this.entry.set(inner);
			this.timeout.watch();
		}
		inner.start();
		inner.run((ended, outcome) -> {
			this.entry.set(outer);
			if (outcome == Outcome.TIMED_OUT) {
				Thread.interrupted();
			}
			this.ledger.countSlotless(inner.profile.kind(), Objects.requireNonNull(outcome));
		});
	}

	void beginUntimedWait() {
		this.waits = new Run.Waits(this.waits.endedNanos(), this.timings.nanoTime());
	}

	void endUntimedWait() {
		this.waits = new Run.Waits(this.waits.nanos(this.timings.nanoTime()), Entry.UNTIMED);
	}

	/** Returns the name of a thread that has run a task. */
	String threadName() {
		return Objects.requireNonNull(this.thread).name();
	}

	/** Returns the running entry; null between tasks and during dependent stages. */
	@Nullable Entry<?> entry() {
		return this.entry.get();
	}

	@Nullable Run currentRun() {
		Entry<?> entry = entry();
		return (entry != null) ? new Run(entry, this.runningSince, this.gate, this.waits, this.blockedOn) : null;
	}

	/** Returns what the current run has submitted, if anything. */
	@Nullable ChildTasks children() {
		return this.children;
	}

	/** As {@link #children()}, for the runner's own thread when it is about to submit. */
	ChildTasks openChildren() {
		ChildTasks children = this.children;
		if (children == null) {
			children = new ChildTasks(Thread.currentThread(), this.parent, this.timer);
			this.children = children;
		}
		return children;
	}

}
