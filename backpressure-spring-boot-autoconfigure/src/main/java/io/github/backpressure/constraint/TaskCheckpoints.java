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

	private final Permit task;

	TaskCheckpoints(Budget budget, Permit task, @Nullable GatedTask outer) {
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
		this.task.inGate = true;
		try {
			this.budget.beginWait(this.task, wait);
		}
		finally {
			this.task.inGate = false;
		}
	}

	@Override
	public void endWait() {
		checkpoint(true);
	}

	@Override
	public void abortWait() {
		checkpoint(false);
	}

	/**
	 * A checkpoint inside a guarded wait ends that wait, since the call has turned out to
	 * do work that has checkpoints of its own.
	 */
	private void checkpoint(boolean mayPause) {
		this.task.inGate = true;
		try {
			this.budget.checkpoint(this.task, mayPause);
			awaitResumption();
		}
		finally {
			this.task.inGate = false;
		}
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		int size = pool.maxSize();
		this.task.inGate = true;
		try {
			ConnectionLimit limit = this.budget.requestConnection(this.task, pool, size);
			awaitResumption();
			AtomicBoolean held = new AtomicBoolean(true);
			return () -> {
				if (held.getAndSet(false)) {
					this.budget.releaseConnection(this.task, limit);
				}
			};
		}
		finally {
			this.task.inGate = false;
		}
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
