package io.github.backpressure.replay;

/**
 * One resource as a gate saw it at one moment.
 *
 * @param at the time in nanoseconds
 * @param measured the smoothed load
 * @param predicted the load that the gate expected from the work that had started
 * @param threshold the threshold in force
 */
record Reading(long at, double measured, double predicted, double threshold) {
}
