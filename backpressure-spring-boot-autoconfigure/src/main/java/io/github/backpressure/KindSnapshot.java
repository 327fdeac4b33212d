package io.github.backpressure;

import java.time.Duration;

/**
 * What has been learned about one kind of task.
 *
 * @param samples how many of its tasks were measured
 * @param running how many are running
 * @param cpuShare the part of one core that a task uses while it runs
 * @param heapBytes the heap that a task is expected to hold
 * @param runTime how long a task runs
 * @param window how many may run at once
 * @param peakBytes the most heap that a task has held in the last hours
 * @param unguardedShare the part of a task's time off the CPU that is not in a guarded
 * wait
 */
public record KindSnapshot(long samples, int running, double cpuShare, long heapBytes, Duration runTime, int window,
		long peakBytes, double unguardedShare) {
}
