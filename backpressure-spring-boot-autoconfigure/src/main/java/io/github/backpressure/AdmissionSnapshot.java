package io.github.backpressure;

import java.time.Duration;
import java.util.Map;

/**
 * The state of a resource-constraining queue's gate.
 *
 * @param strategy the name of the strategy
 * @param measured the measured load of each available resource that has a threshold
 * @param predicted the load that the strategy expects from the work that has started
 * @param kinds what is known of each kind of task that the queue has run
 * @param wouldHaveHeld in observe-only mode, the tasks that the strategy would have held
 * @param paused how many running tasks are paused at a checkpoint
 * @param pausedTime the total time of the pauses that have ended
 */
public record AdmissionSnapshot(String strategy, Map<String, Double> measured, Map<String, Double> predicted,
		Map<String, KindSnapshot> kinds, long wouldHaveHeld, int paused, Duration pausedTime) {
}
