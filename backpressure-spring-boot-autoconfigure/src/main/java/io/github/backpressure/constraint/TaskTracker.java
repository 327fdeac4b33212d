package io.github.backpressure.constraint;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Hears of each task that starts and ends, and knows which are running. All queues that
 * share a tracker share one budget of CPU and heap. Implementations are called from many
 * threads, and must be quick.
 */
public interface TaskTracker {

	/** Returns a new, empty tracker. */
	static TaskTracker create() {
		Set<TrackedTask> running = ConcurrentHashMap.newKeySet();
		return new TaskTracker() {

			@Override
			public void add(TrackedTask task) {
				running.add(task);
			}

			@Override
			public void remove(TrackedTask task) {
				running.remove(task);
			}

			@Override
			public List<TrackedTask> running() {
				return List.copyOf(running);
			}

		};
	}

	/** Notes a task that is about to start. */
	void add(TrackedTask task);

	/** Notes that a task has ended, or did not start after all. */
	void remove(TrackedTask task);

	/** Returns the tasks that have been added and not removed, as of now. */
	List<TrackedTask> running();

}
