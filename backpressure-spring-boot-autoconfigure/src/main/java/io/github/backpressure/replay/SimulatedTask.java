package io.github.backpressure.replay;

import io.github.backpressure.internal.gate.Permit;
import io.github.backpressure.replay.Job.Compute;
import org.jspecify.annotations.Nullable;

/** A started job's progress through the simulation. */
final class SimulatedTask {

	final Job job;

	final long submittedAt;

	final long startedAt;

	long endedAt;

	final Permit permit;

	/** Never started: it only gives the gate something to ask the machine about. */
	final Thread thread;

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

	/** The bytes that it held at the last collection, which only a full one frees. */
	double promoted;

	SimulatedTask(Job job, Permit permit, Thread thread, long submittedAt, long startedAt) {
		this.job = job;
		this.permit = permit;
		this.thread = thread;
		this.submittedAt = submittedAt;
		this.startedAt = startedAt;
	}

}
