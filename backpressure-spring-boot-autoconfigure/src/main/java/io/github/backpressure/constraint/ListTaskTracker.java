package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;

/** Copies on write, since every change is followed by at least one pass over the list. */
final class ListTaskTracker implements TaskTracker {

	/** Immutable, so that the budget's defensive copy of it costs nothing. */
	private volatile List<TrackedTask> running = List.of();

	@Override
	public synchronized void add(TrackedTask task) {
		TrackedTask[] tasks = this.running.toArray(new TrackedTask[this.running.size() + 1]);
		tasks[tasks.length - 1] = task;
		this.running = List.of(tasks);
	}

	@Override
	public synchronized void remove(TrackedTask task) {
		List<TrackedTask> tasks = new ArrayList<>(this.running);
		tasks.remove(task);
		this.running = List.copyOf(tasks);
	}

	@Override
	public List<TrackedTask> running() {
		return this.running;
	}

}
