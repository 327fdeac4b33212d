package io.github.backpressure;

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

	/**
	 * Returns the kind of a task that has stopped the queue for seconds, by waiting while
	 * work that it submitted is queued behind it; null if there is none.
	 */
	default @Nullable String stalledTask() {
		return null;
	}

	/** Stops starting work. Work is still accepted, and nothing is cancelled. */
	void pause();

	/** Starts work again after a pause. */
	void resume();

	/** Adds a listener for wait and run times. */
	void addTimingListener(TimingListener listener);

}
