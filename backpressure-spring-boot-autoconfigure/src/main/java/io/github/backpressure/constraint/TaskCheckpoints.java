package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

/** Takes a task through its checkpoints, and parks its thread while it is paused. */
final class TaskCheckpoints extends GatedTask {

	/** The task that the thread was running before, as a consumer of another queue. */
	private final @Nullable GatedTask outer;

	private final Budget budget;

	private final MeteredTask task;

	/** One of its guarded calls has thrown. */
	private boolean hasFailed;

	TaskCheckpoints(Budget budget, MeteredTask task, @Nullable GatedTask outer) {
		this.budget = budget;
		this.task = task;
		this.outer = outer;
	}

	/** Returns the nearest task that the thread was running before, and still is. */
	@Nullable GatedTask outer() {
		return (this.outer instanceof TaskCheckpoints ended && !ended.task.isUnderway()) ? ended.outer() : this.outer;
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
		// A first failure usually ends the task, which frees its heap sooner than a
		// pause.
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
		int size = pool.maxSize();
		ConnectionLimit limit = this.budget.connectionsOf(pool);
		inGate(() -> this.budget.requestConnection(this.task, limit, size));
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

	private void awaitResumption() {
		if (!this.task.isPaused()) {
			return;
		}
		try {
			for (long nanos = this.budget.pollNanos(this.task); this.task.isPaused();) {
				LockSupport.parkNanos(this, nanos);
				if (Thread.currentThread().isInterrupted() && this.budget.withdraw(this.task)) {
					throw new CancellationException(
							"A task of queue '" + this.task.queue.name + "' was interrupted at a checkpoint");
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
