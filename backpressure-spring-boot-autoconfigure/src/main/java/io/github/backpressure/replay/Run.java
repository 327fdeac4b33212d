package io.github.backpressure.replay;

import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.replay.Job.Compute;
import org.jspecify.annotations.Nullable;

/** A job's progress through the simulation. */
final class Run {

	final Job job;

	final long submittedAt;

	long startedAt;

	long endedAt;

	@Nullable TrackedTask permit;

	/** Never started: it only gives the gate something to ask the machine about. */
	@Nullable Thread thread;

	int nextStep;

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
