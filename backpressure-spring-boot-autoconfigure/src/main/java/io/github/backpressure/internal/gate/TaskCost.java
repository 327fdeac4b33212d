package io.github.backpressure.internal.gate;

/** One task's times, in nanoseconds, and its counters. The task's lock guards it. */
final class TaskCost {

	long queuedNanos;

	long startedAt;

	long guardedNanos;

	long pausedNanos;

	long cpuNanos;

	/** The time in which it used a core or waited for one. */
	long busyNanos;

	/** The thread's counters as last read, or -1 where it has none, as a virtual one. */
	long cpuCounter = -1;

	long bytesCounter = -1;

	long cpuReadAt;

	long lookedAt;

	/** What it had allocated when it first waited, or -1. */
	long bytesBeforeWait = -1;

	/** Its part of what the process allocated while it waited for a future. */
	long borrowedBytes;

	/**
	 * The time for which it has held connections, less the clock's while it holds one.
	 */
	long connectedNanos;

	void noteWait(long allocatedBytes) {
		this.bytesBeforeWait = (this.bytesBeforeWait < 0) ? allocatedBytes : this.bytesBeforeWait;
	}

	void add(TaskState state, long nanos) {
		this.guardedNanos += (state == TaskState.GUARDED) ? nanos : 0;
		this.pausedNanos += (state == TaskState.PAUSED) ? nanos : 0;
		this.busyNanos += (state == TaskState.RUNNING) ? nanos : 0;
	}

}
