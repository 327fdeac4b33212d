package io.github.backpressure;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

/** An executor or a channel, as its operator sees it. */
public interface ManagedQueue {

	/** Returns the name of the queue. */
	String name();

	/** Returns the settings in force. */
	QueueSettings settings();

	/**
	 * Changes settings atomically. Work already accepted stays, even above a new bound.
	 * @param change edits a builder that holds the settings in force
	 * @throws IllegalArgumentException if the result is invalid, or changes the type, the
	 * order or the kind of threads; nothing is altered then
	 */
	void reconfigure(Consumer<QueueSettings.Builder> change);

	/** Returns the state of the queue, at a cost that does not depend on its backlog. */
	QueueSnapshot snapshot();

	/** Returns how full the queue is. Cheap enough to call for each submission. */
	QueueUsage usage();

	/** Returns the tasks that are running, oldest first. */
	default List<RunningTask> runningTasks() {
		return List.of();
	}

	/**
	 * Returns the counts above zero of each kind of task. Kinds past the first 512 are
	 * counted together, as {@code (others)}.
	 */
	default Map<String, Map<Outcome, Long>> outcomesByKind() {
		return Map.of();
	}

	/** Returns the run time and the failures of each kind of task that has run. */
	default Map<String, KindRuns> runsByKind() {
		return Map.of();
	}

	/** Returns how many running tasks wait for room or a turn in a queue, by its name. */
	default Map<String, Integer> blockedOn() {
		return Map.of();
	}

	/** Returns the kind of the last task that admission held, if it has held one. */
	default @Nullable String heldKind() {
		return null;
	}

	/** Returns how many of the queued tasks are callers that wait on their own thread. */
	default int queuedCallers() {
		return 0;
	}

	/** Stops starting work. Work is still accepted, and nothing is cancelled. */
	void pause();

	/** Starts work again after a pause. */
	void resume();

	/** Adds a listener for wait and run times. */
	void addTimingListener(TimingListener listener);

}
