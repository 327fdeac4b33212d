package io.github.backpressure.replay;

import java.util.List;
import java.util.function.IntToLongFunction;

import io.github.backpressure.constraint.TaskProfile;

/**
 * A task as the simulation runs it.
 *
 * @param profile what the gate is told about it
 * @param steps what it does, in order
 */
record Job(TaskProfile profile, List<Step> steps) {

	Job(String kind, Step... steps) {
		this(new TaskProfile(kind, 0, null), List.of(steps));
	}

	/** A part of a job. */
	sealed interface Step {

	}

	/**
	 * Work on a core, during which memory is allocated evenly.
	 *
	 * @param cpuNanos how long it takes with a core to itself
	 * @param bytes what it allocates
	 * @param keep the part of that which stays live until the job ends
	 */
	record Compute(long cpuNanos, long bytes, double keep) implements Step {

		Compute(long cpuNanos) {
			this(cpuNanos, 0, 1);
		}

	}

	/** A checkpoint in the middle of work. */
	record Pass() implements Step {

	}

	/**
	 * A wait for something outside the machine.
	 *
	 * @param nanos how long it takes, given how many jobs are waiting, this one included
	 * @param guarded whether it ends in a checkpoint
	 */
	record Wait(IntToLongFunction nanos, boolean guarded) implements Step {

		Wait(IntToLongFunction nanos) {
			this(nanos, false);
		}

		Wait(long nanos) {
			this((waiting) -> nanos);
		}

		static Wait guarded(long nanos) {
			return new Wait((waiting) -> nanos, true);
		}

	}

}
