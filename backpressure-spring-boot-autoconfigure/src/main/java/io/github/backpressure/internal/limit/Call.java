package io.github.backpressure.internal.limit;

import org.jspecify.annotations.Nullable;

/** What a limit knows of a running task, and of its latest call to a dependency. */
public final class Call {

	final @Nullable SampleWindow window;

	/** Its position in the order in which the kind's calls began. */
	long number;

	/** How many calls were in flight when it began, itself included. */
	int concurrency;

	/** How many of the kind's calls had failed when it began. */
	long failuresBefore;

	State state = State.IN_FLIGHT;

	Call(@Nullable SampleWindow window) {
		this.window = window;
	}

	/** Returns whether the dependency refused the task's latest call. */
	public boolean isRefused() {
		return this.state == State.REFUSED || this.state == State.AWAITING_RETRY;
	}

	/** Returns whether the task's latest call is a retry that has no answer yet. */
	public boolean isRetry() {
		return this.state == State.RETRYING;
	}

	enum State {

		IN_FLIGHT,

		/** Refused, and the task has not called again. */
		REFUSED,

		/** The task is about to call again, and waits for a slot. */
		AWAITING_RETRY,

		/** The task has called again, and has no answer yet. */
		RETRYING

	}

}
