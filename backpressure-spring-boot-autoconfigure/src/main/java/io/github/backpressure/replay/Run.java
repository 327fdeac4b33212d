package io.github.backpressure.replay;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Permit;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.replay.Job.Compute;

/** A job's progress through the simulation. */
final class Run {

	final Job job;

	final long submittedAt;

	long startedAt;

	long endedAt;

	@Nullable Permit permit;

	/** Never started: it only gives the gate something to ask the machine about. */
	@Nullable Thread thread;

	@Nullable GatedTask checkpoints;

	int nextStep;

	/** The step in hand ends in a checkpoint. */
	boolean checkpointDue;

	/** The step in hand is a wait for the gate. */
	boolean paused;

	/** The step in hand if it needs a core, else null. */
	@Nullable Compute computing;

	/** The CPU time, or the waiting time, that the step in hand still needs. */
	double nanosLeft;

	double cpuNanos;

	double allocated;

	double live;

	/** What it held at the last collection, which only a full one can free. */
	double promoted;

	Run(Job job, long submittedAt) {
		this.job = job;
		this.submittedAt = submittedAt;
	}

}
