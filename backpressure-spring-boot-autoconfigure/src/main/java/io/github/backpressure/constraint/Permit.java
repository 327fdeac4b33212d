package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * One task's permission to run, which each of its checkpoints renews. The thread is
 * parked while the task is paused. It is public for the library's other packages, and its
 * mutable fields are confined to the task's thread.
 */
public final class Permit extends GatedTask {

	final MeteredTask task;

	final TrackedTask view;

	private final Budget budget;

	private final List<Runnable> pauseListeners = new CopyOnWriteArrayList<>();

	/** The task that the thread was running before, as a consumer of another queue. */
	private @Nullable GatedTask outer;

	/** The pool that it last asked for a connection. */
	private @Nullable ConnectionLimit awaited;

	/** One of its guarded calls has thrown. */
	private boolean hasFailed;

	boolean mayMakeRoomSoon;

	List<ResourceModel.Charge> monitoredCharges = List.of();

	Permit(Budget budget, MeteredTask task) {
		this.budget = budget;
		this.task = task;
		this.view = new TrackedTask(task);
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.task.profile;
	}

	@Override
	public boolean isInWait() {
		return this.task.state == MeteredTask.State.GUARDED;
	}

	@Override
	public boolean isPaused() {
		return this.task.isPaused();
	}

	@Override
	public Runnable onPause(Runnable listener) {
		this.pauseListeners.add(listener);
		return () -> this.pauseListeners.remove(listener);
	}

	/** Returns the nanoseconds for which the task has been paused so far. */
	public long pausedNanos() {
		return this.budget.pausedNanos(this.task);
	}

	/** Returns whether the task will likely block at once, and so free a core. */
	public boolean mayMakeRoomSoon() {
		return this.mayMakeRoomSoon;
	}

	/** Makes this the calling thread's task, unless its thread is a simulated one. */
	void bindToThread() {
		if (this.task.thread.equals(Thread.currentThread())) {
			this.outer = current();
			setCurrent(this);
		}
	}

	void unbindFromThread() {
		if (equals(current())) {
			setCurrent(outer());
		}
	}

	/** Returns the nearest task that the thread was running before, and still is. */
	private @Nullable GatedTask outer() {
		return (this.outer instanceof Permit ended && !ended.task.isUnderway()) ? ended.outer() : this.outer;
	}

	@Override
	public void pass() {
		checkpoint(true);
	}

	@Override
	public void beginWait(Wait wait) {
		inGate(() -> this.budget.beginWait(this.task, wait));
	}

	@Override
	public void endWait() {
		checkpoint(true);
	}

	@Override
	public void abortWait() {
		// A first failure usually ends the task, which frees heap sooner than a pause.
		boolean mayPause = this.hasFailed;
		this.hasFailed = true;
		try {
			checkpoint(mayPause);
		}
		catch (CancellationException ex) {
			// The call's own failure is what the caller gets, and the interrupt stays.
		}
	}

	@Override
	public void beforeCall() {
		var call = this.task.call;
		if (call != null && call.isRefused()) {
			inGate(() -> this.budget.beforeRetry(this.task));
		}
	}

	@Override
	public void onAnswer(boolean refused) {
		var call = this.task.call;
		if (call != null && (refused || call.isRetry())) {
			this.budget.onAnswer(this.task, refused);
		}
	}

	/**
	 * A checkpoint inside a guarded wait ends that wait, since the call has turned out to
	 * do work that has checkpoints of its own.
	 */
	private void checkpoint(boolean mayPause) {
		inGate(() -> this.budget.checkpoint(this.task, mayPause));
	}

	/** Takes a step in the budget, and waits if that has paused the task. */
	private void inGate(Runnable step) {
		this.task.inGate = true;
		try {
			step.run();
			awaitResumption();
		}
		finally {
			this.task.inGate = false;
		}
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		ConnectionLimit limit = this.budget.limitOf(pool);
		limit.pool.refresh();
		this.task.callSite = 0;
		this.task.pastShare = false;
		this.awaited = limit;
		inGate(() -> this.budget.requestConnection(this.task, limit));
		if (this.task.pastShare) {
			noteCallSite();
		}
		AtomicBoolean held = new AtomicBoolean(true);
		return () -> {
			if (held.getAndSet(false)) {
				this.budget.releaseConnection(this.task, limit);
			}
		};
	}

	@Override
	public void limitPauses(Duration timeout) {
		// The other half is left for the work itself.
		this.budget.limitPauses(this.task, timeout.toNanos() / 2);
	}

	/** Takes a simulated task to a checkpoint, where it may be paused but never parks. */
	public void simulateCheckpoint() {
		this.budget.checkpoint(this.task, true);
		this.task.inGate = isPaused();
	}

	/** Resumes simulated tasks that may go on, and returns how soon to call again. */
	public long simulatePause() {
		long nanos = this.budget.poll(this.task);
		this.task.inGate = isPaused();
		return nanos;
	}

	private void noteCallSite() {
		if (this.task.callSite == 0) {
			this.task.callSite = Arrays.stream(new Throwable().getStackTrace())
				.filter((frame) -> !frame.getClassName().equals(Permit.class.getName()))
				.toList()
				.hashCode();
		}
	}

	private void awaitResumption() {
		if (!this.task.isPaused()) {
			return;
		}
		try {
			this.pauseListeners.forEach(Runnable::run);
			for (long nanos = this.budget.pollNanos(this.task); this.task.isPaused();) {
				LockSupport.parkNanos(this, nanos);
				if (Thread.currentThread().isInterrupted() && this.budget.withdraw(this.task)) {
					throw new CancellationException(
							"A task of queue '" + this.task.queue.name + "' was interrupted at a checkpoint");
				}
				if (this.awaited != null && this.task.isPausedFor(Readings.CONNECTIONS)) {
					this.awaited.pool.refresh();
					noteCallSite();
				}
				nanos = this.task.isPaused() ? this.budget.poll(this.task) : 0;
			}
		}
		catch (OutOfMemoryError ex) {
			this.budget.withdraw(this.task);
			throw ex;
		}
	}

}
