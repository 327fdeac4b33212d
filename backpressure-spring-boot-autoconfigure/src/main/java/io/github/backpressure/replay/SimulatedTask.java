package io.github.backpressure.replay;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Permit;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.replay.Job.Compute;

/** A job's progress through the simulation. */
final class SimulatedTask {

	final Job job;

	final long submittedAt;

	long startedAt;

	long endedAt;

	@Nullable Permit permit;

	/** Never started: it only gives the gate something to ask the machine about. */
	@Nullable Thread thread;

	@Nullable GatedTask checkpoints;

	int nextStep;

	/** The current step ends in a checkpoint. */
	boolean checkpointDue;

	/** The current step is a wait for the gate. */
	boolean paused;

	/** The current step if it needs a core, else null. */
	@Nullable Compute computing;

	/** The CPU time, or the waiting time, that the current step still needs. */
	double nanosLeft;

	double cpuNanos;

	double allocated;

	double live;

	/**
	 * The bytes that it held at the last collection; only a full collection frees them.
	 */
	double promoted;

	SimulatedTask(Job job, long submittedAt) {
		this.job = job;
		this.submittedAt = submittedAt;
	}

}
