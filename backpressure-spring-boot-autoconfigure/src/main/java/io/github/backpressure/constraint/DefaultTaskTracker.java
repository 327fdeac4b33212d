package io.github.backpressure.constraint;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The default tracker. */
final class DefaultTaskTracker implements TaskTracker {

	private final Set<TrackedTask> running = ConcurrentHashMap.newKeySet();

	@Override
	public void add(TrackedTask task) {
		this.running.add(task);
	}

	@Override
	public void remove(TrackedTask task) {
		this.running.remove(task);
	}

	@Override
	public List<TrackedTask> running() {
		return List.copyOf(this.running);
	}

}
