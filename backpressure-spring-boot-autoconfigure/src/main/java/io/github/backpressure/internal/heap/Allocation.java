package io.github.backpressure.internal.heap;

/**
 * What the tasks of a kind allocate, as the learning file keeps it.
 *
 * @param bytes the mean of a task
 * @param largestBytes the most of a task
 * @param lateBytes the mean after an unguarded wait
 * @param largestLateBytes the most after an unguarded wait
 * @param keep the part that is live at a task's peak
 */
public record Allocation(double bytes, double largestBytes, double lateBytes, double largestLateBytes, double keep) {

}
