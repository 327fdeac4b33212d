package io.github.backpressure.internal.heap;

/**
 * What the tasks of a kind allocate, as the learning file keeps it.
 *
 * @param bytes the mean of a task
 * @param largest the most of a task
 * @param keep the part that is live at a task's peak
 */
public record Allocation(double bytes, Peak largest, double keep) {

}
