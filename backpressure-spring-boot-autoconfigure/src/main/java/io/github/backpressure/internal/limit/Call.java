package io.github.backpressure.internal.limit;

import org.jspecify.annotations.Nullable;

/** What a limit knows of a running task, and of its latest call to a dependency. */
public final class Call {

	final @Nullable Cohort cohort;

	/** The backoff's epoch, and the calls in flight, when its latest call began. */
	int epoch;

	int concurrency;

	volatile boolean refused;

	Call(@Nullable Cohort cohort) {
		this.cohort = cohort;
	}

	/** Returns whether the dependency refused the task's latest call. */
	public boolean isRefused() {
		return this.refused;
	}

}
