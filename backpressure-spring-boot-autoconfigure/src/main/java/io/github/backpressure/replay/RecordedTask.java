package io.github.backpressure.replay;

import java.util.List;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.replay.Job.Compute;
import io.github.backpressure.replay.Job.Wait;

/**
 * A task that ran while it was recorded.
 *
 * @param queue the name of its queue
 * @param profile what the gate was told about it
 * @param span when it was submitted, started and ended
 * @param cpuNanos the CPU time that it used, or -1
 * @param bytes what it allocated
 * @param lateBytes the part of that which it allocated after its first wait
 * @param keep the part of its allocation that stayed live
 * @param guardedNanos its time in guarded waits
 * @param pausedNanos its time paused at checkpoints
 */
record RecordedTask(String queue, TaskProfile profile, Span span, long cpuNanos, long bytes, long lateBytes,
		double keep, long guardedNanos, long pausedNanos) {

	long onCpuNanos() {
		return Math.max(0, Math.min(this.cpuNanos, this.span.runNanos()));
	}

	long offCpuNanos() {
		return Math.max(0, this.span.runNanos() - this.pausedNanos - onCpuNanos());
	}

	/** Returns a job that does the same work, and is blocked for the given time. */
	Job toJob(long blockedNanos) {
		long late = Math.min(this.lateBytes, this.bytes);
		if (this.guardedNanos > 0) {
			long earlyCpu = Math.round(onCpuNanos() * (1 - (double) late / Math.max(1, this.bytes)));
			return new Job(this.profile,
					List.of(new Compute(earlyCpu, this.bytes - late, this.keep), Wait.guarded(this.guardedNanos),
							new Compute(onCpuNanos() - earlyCpu, late, this.keep),
							new Wait(Math.max(0, blockedNanos - this.guardedNanos))));
		}
		if (late <= 0) {
			return new Job(this.profile,
					List.of(new Compute(onCpuNanos(), this.bytes, this.keep), new Wait(blockedNanos)));
		}
		Wait half = new Wait(blockedNanos / 2);
		return new Job(this.profile, List.of(new Compute(onCpuNanos() / 2, this.bytes - late, this.keep), half,
				new Compute(onCpuNanos() / 2, late, this.keep), half));
	}

}
