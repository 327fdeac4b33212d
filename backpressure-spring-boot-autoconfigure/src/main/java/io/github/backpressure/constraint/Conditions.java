package io.github.backpressure.constraint;

import java.util.Map;

import io.github.backpressure.resource.Readings;

/**
 * The circumstances in which the head of a queue is judged.
 *
 * @param nanoTime the time, on the machine's clock
 * @param readings the measured loads
 * @param thresholds the queue's thresholds in force, by resource name in lower case
 * @param running how many of the queue's tasks are running
 * @param maxConcurrency how many may
 */
public record Conditions(long nanoTime, Readings readings, Map<String, Double> thresholds, int running,
		int maxConcurrency) {
}
