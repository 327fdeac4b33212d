package com.example.consumer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;

/** Notes the checkpoints of a real task. An application has no need of these types. */
public final class WatchedTask extends GatedTask {

	private final GatedTask task;

	private final List<String> seen;

	private final Runnable pause;

	private WatchedTask(GatedTask task, List<String> seen, Runnable pause) {
		this.task = task;
		this.seen = seen;
		this.pause = pause;
	}

	public static List<String> checkpointsOf(Jobs jobs, Runnable work) {
		return checkpointsOf(jobs, work, () -> {
		});
	}

	/** Runs {@code pause} wherever the end of a wait may pause the task. */
	public static List<String> checkpointsOf(Jobs jobs, Runnable work, Runnable pause) {
		List<String> seen = new ArrayList<>();
		jobs.gated(() -> {
			GatedTask task = Objects.requireNonNull(GatedTask.current(), "the running task");
			GatedTask.setCurrent(new WatchedTask(task, seen, pause));
			try {
				work.run();
			}
			finally {
				GatedTask.setCurrent(task);
			}
		}).join();
		return seen;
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
		this.pause.run();
		this.task.endWait();
	}

	@Override
	public boolean isInWait() {
		return this.task.isInWait();
	}

	@Override
	public void abortWait() {
		this.task.abortWait();
	}

	@Override
	public RemoteCall beginRemoteCall() {
		return this.task.beginRemoteCall();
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
