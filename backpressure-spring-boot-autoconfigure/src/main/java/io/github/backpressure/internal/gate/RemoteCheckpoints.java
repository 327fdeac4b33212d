package io.github.backpressure.internal.gate;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;

/** The checkpoints of a call that other threads carry out for a task. */
final class RemoteCheckpoints implements RemoteCall {

	private final AtomicBoolean open = new AtomicBoolean(true);

	private final Budget budget;

	private final MeteredTask task;

	/** The task's lock guards it. */
	private long reserved;

	RemoteCheckpoints(Budget budget, MeteredTask task) {
		this.budget = budget;
		this.task = task;
		synchronized (task) {
			task.heap.beginStage();
			task.remoteCalls.incrementAndGet();
			// Its thread is here, and a blocked one would not be looked at for a while.
			if (task.state == TaskState.BLOCKED) {
				task.move(TaskState.RUNNING, budget.machine.nanoTime());
			}
		}
	}

	@Override
	public void reserve(long bytes) {
		synchronized (this.task) {
			if (this.open.get()) {
				this.reserved += bytes;
				this.task.heap.addReadAhead(bytes);
			}
		}
	}

	@Override
	public long receive(long bytes, boolean last) {
		long nanos = checkpoint(bytes, last);
		if (nanos == 0) {
			this.task.heap.beginArriving();
		}
		return nanos;
	}

	private long checkpoint(long bytes, boolean last) {
		MeteredTask task = this.task;
		synchronized (task) {
			task.heap.add(bytes);
		}
		if (task.isPaused()) {
			long nanos = this.budget.poll(task);
			return task.isPaused() ? nanos : 0;
		}
		this.budget.meter.look(task, this.budget.machine.nanoTime());
		// A wait of the thread's own ends in a checkpoint of its own.
		if (task.state != TaskState.GUARDED || task.wait == Wait.REMOTE) {
			this.budget.checkpoint(task, true);
		}
		if (!last) {
			this.budget.meter.look(task, this.budget.machine.nanoTime());
		}
		return task.isPaused() ? this.budget.pollNanos(task) : 0;
	}

	@Override
	public CompletableFuture<Boolean> resumption() {
		synchronized (this.task) {
			if (this.task.isPaused() && this.task.resumption.isDone()) {
				this.task.resumption = new CompletableFuture<>();
			}
			return this.task.resumption;
		}
	}

	@Override
	public void end() {
		if (!this.open.getAndSet(false)) {
			return;
		}
		synchronized (this.task) {
			this.task.heap.addReadAhead(-this.reserved);
		}
		if (this.task.remoteCalls.decrementAndGet() == 0 && !this.task.inGate) {
			// After a cancellation, nobody is left to ask for the pause to end.
			if (this.task.isPaused()) {
				this.budget.withdraw(this.task);
			}
			this.budget.meter.look(this.task, this.budget.machine.nanoTime());
		}
	}

}
