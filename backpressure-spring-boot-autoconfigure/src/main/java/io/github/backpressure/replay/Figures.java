package io.github.backpressure.replay;

import java.time.Duration;
import java.util.Map;

/**
 * How a queue fared, in a recording or in its replay.
 *
 * @param strategy the name of its strategy
 * @param thresholds its thresholds
 * @param tasks how many tasks ran to their end
 * @param duration the time from the first submission to the last end
 * @param meanWait the mean time from submission to start
 * @param p99Wait the wait that 99% of the tasks did not exceed
 * @param timeOverThreshold for how long each measured load was over its threshold while
 * the queue had work
 */
public record Figures(String strategy, Map<String, Double> thresholds, int tasks, Duration duration, Duration meanWait,
		Duration p99Wait, Map<String, Duration> timeOverThreshold) {

	/** Returns the tasks that ended in a second, on average. */
	public double throughput() {
		return this.duration.isZero() ? 0 : this.tasks * 1e9 / this.duration.toNanos();
	}

}
