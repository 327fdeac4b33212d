package io.github.backpressure.internal.engine;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;
import io.github.backpressure.internal.engine.WorkerSignal.Sprint;

/** One thread's loop: wait for a call, take work while there is some, rest. */
final class Worker implements Runnable {

	private static final Logger logger = System.getLogger(Worker.class.getName());

	private static final ThreadLocal<@Nullable Worker> CURRENT = new ThreadLocal<>();

	private static final long KEEP_ALIVE = TimeUnit.SECONDS.toNanos(30);

	/**
	 * While the heap holds work, collections are many, and every thread makes them
	 * longer.
	 */
	private static final long KEEP_ALIVE_ON_FULL_HEAP = TimeUnit.MILLISECONDS.toNanos(50);

	/** Tiny tasks in a row that start a sprint. */
	private static final int SPRINT_AFTER = 8;

	/** About what it costs to park and be woken, so a wait this long is free. */
	private static final long LINGER = TimeUnit.MICROSECONDS.toNanos(20);

	final Dispatcher queue;

	private final WorkerSignal watch;

	private final Sprint sprint = new Sprint(this);

	private final Supplier<@Nullable Runnable> successors = this::succeed;

	private final TaskPoller picker;

	private final TaskRunner shift;

	/** Set before the thread starts. */
	@Nullable Thread thread;

	private volatile boolean called;

	private volatile long idleSince = System.nanoTime();

	private volatile @Nullable Compensation loan;

	Worker(Dispatcher queue) {
		this.queue = queue;
		this.watch = queue.crew.watch;
		this.picker = new TaskPoller(queue);
		this.shift = new TaskRunner(queue, this.picker);
	}

	/** Returns the worker that the calling thread is, of any queue. */
	static @Nullable Worker current() {
		return CURRENT.get();
	}

	@Override
	public void run() {
		while (awaitCall()) {
			try {
				// In here, as it allocates, and a lookout that died would keep the watch.
				CURRENT.set(this);
				Compensation loan = this.loan;
				if (loan != null) {
					runLoan(loan);
				}
				else {
					work();
				}
			}
			catch (Throwable ex) {
				survive(ex);
			}
			rest();
		}
		CURRENT.remove();
		// The lookout starts one retirement at a look, and each starts the next.
		this.queue.crew.shed();
	}

	private boolean awaitCall() {
		while (!this.called) {
			if ((this.queue.shutdown.isBegun() || isSurplus()) && this.queue.crew.retire(this)) {
				return false;
			}
			pause(Math.max(KEEP_ALIVE_ON_FULL_HEAP, KEEP_ALIVE - idleNanos()));
		}
		this.called = false;
		return true;
	}

	/** Returns whether this idle worker has been so for long enough to retire. */
	boolean isSurplus() {
		Gate gate = this.queue.gate;
		boolean heapIsFull = gate != null && gate.isHeldByHeap();
		return idleNanos() >= (heapIsFull ? KEEP_ALIVE_ON_FULL_HEAP : KEEP_ALIVE);
	}

	private long idleNanos() {
		return System.nanoTime() - this.idleSince;
	}

	private void work() {
		this.shift.begin();
		while (true) {
			Sprint current = this.watch.sprint();
			boolean sprinting = current != null && current.worker() == this;
			if (current != null && !sprinting) {
				return;
			}
			Entry<?> entry = this.picker.pick(sprinting);
			if (entry == null) {
				if (!(sprinting ? linger() : awaitGate())) {
					return;
				}
				continue;
			}
			Permit permit = this.picker.takePermit();
			if (!sprinting) {
				handOverWatch(permit);
			}
			else if (permit == null && entry.submittedAt == Entry.UNTIMED && entry instanceof PlainEntry plain) {
				plain.continueWith(this.successors);
			}
			this.shift.run(entry, permit, sprinting);
			if (!sprinting && this.shift.endsTinyStreak(SPRINT_AFTER) && this.watch.beginSprint(this.sprint)) {
				this.queue.keeper.watchSprint();
			}
		}
	}

	/** Ends one bare task of a sprint and supplies the next, if there is one to hand. */
	private @Nullable Runnable succeed() {
		Thread.interrupted();
		// An abort empties the backlog before it interrupts, so none is lost just above.
		if (this.watch.holder() != this.sprint || this.watch.isOverstaffed() || this.shift.familyIfAny() != null
				|| this.queue.shutdown.isAborted()) {
			return null;
		}
		Runnable next = this.picker.pickBare();
		if (next != null) {
			this.queue.release(Outcome.COMPLETED);
		}
		return next;
	}

	private void handOverWatch(@Nullable Permit permit) {
		try {
			if (this.watch.stepDown(this)) {
				this.queue.crew.callIfWork();
			}
			else if (permit != null && permit.mayMakeRoomSoon() && this.watch.holder() instanceof Worker lookout) {
				lookout.nudge();
			}
		}
		catch (Throwable ex) {
			// The entry in hand must still run.
			survive(ex);
		}
	}

	/** Waits a moment for the next tiny task; false if none comes. */
	private boolean linger() {
		if (this.picker.isHeld()) {
			this.watch.stepDown(this.sprint);
			return awaitGate();
		}
		long start = System.nanoTime();
		do {
			Thread.yield();
			if (this.queue.backlog.hasWork() && !this.watch.isOverstaffed()) {
				return this.picker.hasPlace() || this.watch.hasFreePlace();
			}
		}
		while (System.nanoTime() - start < LINGER);
		return false;
	}

	/** Stays on as the lookout if the gate holds the head and nobody else watches it. */
	private boolean awaitGate() {
		if (!this.picker.isHeld() || !this.watch.volunteer(this)) {
			return false;
		}
		this.queue.crew.shed();
		pause(this.picker.recheckNanos());
		return true;
	}

	private void runLoan(Compensation loan) {
		try {
			loan.run(this.shift);
		}
		finally {
			this.loan = null;
			this.queue.crew.loanEnded();
		}
	}

	private void rest() {
		this.idleSince = System.nanoTime();
		while (true) {
			try {
				this.queue.crew.enlist(this);
				break;
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, 0);
			}
		}
		this.picker.leavePlace();
		this.watch.stepDown(this.sprint);
		this.watch.stepDown(this);
		try {
			this.queue.crew.callIfWork();
		}
		catch (Throwable ex) {
			survive(ex);
		}
	}

	private void pause(long nanos) {
		Thread.interrupted();
		LockSupport.parkNanos(this, nanos);
	}

	/** Outlives a failure of the engine itself, which in practice is a full heap. */
	private void survive(Throwable failure) {
		try {
			logger.log(Level.ERROR, "A worker of queue '" + this.queue.name() + "' failed between tasks", failure);
		}
		catch (Throwable ex) {
			// Logging needs the memory that has just run out.
		}
		pause(Watchdog.STEADY);
	}

	void wake(@Nullable Compensation loan) {
		this.loan = loan;
		this.called = true;
		nudge();
	}

	void nudge() {
		Thread thread = this.thread;
		// A stray permit is harmless to a task, as park may always return early.
		if (thread != Thread.currentThread()) {
			LockSupport.unpark(thread);
		}
	}

	/** Returns the entry that this worker is running. */
	@Nullable Entry<?> entry() {
		return this.shift.entry();
	}

	/** Returns how many times this worker has looked at the backlog. */
	int looks() {
		return this.picker.looks();
	}

	/** Returns how many entries this worker has taken in their turn. */
	int picks() {
		return this.picker.picks();
	}

	boolean isOnLoan() {
		return this.loan != null;
	}

	/** Returns the family of the running task, founding it. For this worker's thread. */
	ChildTasks family() {
		return this.shift.family();
	}

	@Nullable ChildTasks familyIfAny() {
		return this.shift.familyIfAny();
	}

	/** Notes work that the running task has submitted. For this worker's thread. */
	void adopt(Entry<?> child) {
		family().adopt(child);
	}

}
