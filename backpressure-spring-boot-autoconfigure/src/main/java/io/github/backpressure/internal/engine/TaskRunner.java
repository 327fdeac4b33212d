package io.github.backpressure.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.Permit;

/**
 * Runs entries on one worker's thread and accounts for them. Other threads read only
 * {@link #entry()} and {@link #familyIfAny()}.
 */
final class TaskRunner implements Entry.Runner {

	/** Under this, handing a task to a second thread costs more than running it. */
	static final long TINY_NANOS = 2_000;

	private static final int PICKS_BETWEEN_SPRINT_TIMINGS = 128;

	private static final VarHandle ENTRY;

	static {
		try {
			ENTRY = MethodHandles.lookup().findVarHandle(TaskRunner.class, "entry", Entry.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	private final Dispatcher queue;

	private final TaskPoller picker;

	private volatile @Nullable Entry<?> entry;

	private volatile @Nullable ChildTasks family;

	private @Nullable ChildTasks grandparent;

	private @Nullable Permit permit;

	private long startedAt;

	private int picksWhenTimed;

	private int tinyStreak;

	TaskRunner(Dispatcher queue, TaskPoller picker) {
		this.picker = picker;
		this.queue = queue;
	}

	void begin() {
		this.tinyStreak = 0;
	}

	void run(Entry<?> entry, @Nullable Permit permit, boolean sprinting) {
		int picks = this.picker.picks();
		// Opaque, as is its reset: the atomic update that follows each is a full fence.
		ENTRY.setOpaque(this, entry);
		if (!entry.start()) {
			this.entry = null;
			if (permit != null) {
				this.queue.observers.giveBack(permit, false, false);
			}
			return;
		}
		ChildTasks parent = entry.parent;
		if (parent != null) {
			this.grandparent = parent;
		}
		if (permit != null) {
			this.permit = this.queue.observers.measure(entry, permit) ? permit : null;
		}
		boolean timed = !sprinting
				|| (entry.submittedAt != Entry.UNTIMED && picks - this.picksWhenTimed >= PICKS_BETWEEN_SPRINT_TIMINGS);
		if (timed) {
			this.picksWhenTimed = picks;
		}
		this.startedAt = timed ? this.queue.nanoTime() : Entry.UNTIMED;
		try {
			this.queue.shutdown.abortIfOverdue(entry);
			// The stages that depend on the future run in here, and may submit work too.
			entry.run(this);
		}
		finally {
			endFamily();
			Thread.interrupted();
		}
	}

	@Override
	public void leave(Entry<?> entry, @Nullable Outcome outcome) {
		// An interrupt that was meant for the task must not hit its dependent stages.
		Thread.interrupted();
		boolean timed = this.startedAt != Entry.UNTIMED;
		long runNanos = timed ? this.queue.nanoTime() - this.startedAt : 0;
		// Before the listeners, whose waits the gate would take for the task's.
		Permit permit = this.permit;
		if (permit != null) {
			this.permit = null;
			this.queue.observers.giveBack(permit, true, outcome != null && outcome != Outcome.FAILED);
		}
		try {
			if (timed) {
				time(entry, outcome, runNanos);
			}
		}
		catch (Throwable ex) {
			// A lost timing must not cost the slot.
		}
		ENTRY.setOpaque(this, null);
		if (outcome != null) {
			this.queue.release(outcome);
		}
	}

	private void time(Entry<?> entry, @Nullable Outcome outcome, long runNanos) {
		this.tinyStreak = (runNanos < TINY_NANOS) ? this.tinyStreak + 1 : 0;
		this.queue.observers.noteRun(entry, outcome, this.startedAt, runNanos);
	}

	/** Returns whether the last runs were all tiny, and starts a new count if so. */
	boolean endsTinyStreak(int length) {
		boolean reached = this.tinyStreak >= length;
		if (reached) {
			this.tinyStreak = 0;
		}
		return reached;
	}

	private void endFamily() {
		ChildTasks family = this.family;
		if (family != null) {
			this.family = null;
			family.dissolve();
		}
		if (this.grandparent != null) {
			this.grandparent = null;
		}
	}

	@Nullable Entry<?> entry() {
		return this.entry;
	}

	ChildTasks family() {
		ChildTasks family = this.family;
		if (family == null) {
			family = new ChildTasks(this.queue, Thread.currentThread(), this.grandparent);
			this.family = family;
		}
		return family;
	}

	@Nullable ChildTasks familyIfAny() {
		return this.family;
	}

}
