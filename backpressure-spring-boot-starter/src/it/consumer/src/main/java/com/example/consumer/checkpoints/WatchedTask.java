package com.example.consumer.checkpoints;

import java.time.Duration;
import java.util.List;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.Wait;

/** Notes the checkpoints of a real task. An application has no need of these types. */
final class WatchedTask extends GatedTask {

	private final GatedTask task;

	private final List<String> seen;

	WatchedTask(GatedTask task, List<String> seen) {
		this.task = task;
		this.seen = seen;
	}

	@Override
	public void pass() {
		this.seen.add("pass");
		this.task.pass();
	}

	@Override
	public void beginWait(Wait wait) {
		this.seen.add(wait.name());
		this.task.beginWait(wait);
	}

	@Override
	public void endWait() {
		this.task.endWait();
	}

	@Override
	public void abortWait() {
		this.task.abortWait();
	}

	@Override
	public void beforeCall() {
		this.task.beforeCall();
	}

	@Override
	public void onAnswer(boolean refused) {
		this.task.onAnswer(refused);
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		this.seen.add("pool of " + pool.maxSize());
		return this.task.acquire(pool);
	}

	@Override
	public void limitPauses(Duration timeout) {
		this.task.limitPauses(timeout);
	}

}
