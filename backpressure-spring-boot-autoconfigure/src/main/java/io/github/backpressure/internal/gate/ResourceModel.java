package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.resource.Readings;

/**
 * Learns how much running tasks add to a monitored resource, so that recently started
 * work can be charged before the readings catch up.
 * <p>
 * Each task has a weight: its declared load, else a guess. The readings are taken to
 * follow the total weight with a first-order lag. The factor by which weights are
 * corrected is the readings' rise over their lowest, for each unit of that lagged weight.
 * Its monitor guards it.
 */
final class ResourceModel {

	/** Lets a few dozen unknown tasks onto an idle resource before the first evidence. */
	private static final double UNDECLARED_WEIGHT = 0.02;

	/** The sampler's smoothing, and a monitor that is itself a few seconds behind. */
	private static final double LAG_SECONDS = 4;

	private final String resource;

	private double lagSeconds = LAG_SECONDS;

	private double weight;

	private double declared;

	private int tasks;

	private double laggedWeight;

	private long advancedAt;

	private long readingAt;

	private double lowest = Double.MAX_VALUE;

	private double factor = 1;

	ResourceModel(String resource) {
		this.resource = resource;
	}

	/** CPU, heap and connections are measured for each task, and need no model. */
	static boolean isModelled(String resource) {
		return !resource.equals(Readings.CPU) && !resource.equals(Readings.HEAP)
				&& !resource.equals(Readings.CONNECTIONS);
	}

	/** Counts a task that starts, with a sign of 1, or one that ends, with -1. */
	synchronized void count(Load load, int sign, long now) {
		advance(now);
		Double stated = load.resources().get(this.resource);
		this.tasks += sign;
		// Starting from zero again keeps rounding errors from adding up.
		this.weight = (this.tasks == 0) ? 0 : this.weight + sign * ((stated != null) ? stated : UNDECLARED_WEIGHT);
		this.declared = (this.tasks == 0) ? 0 : this.declared + ((stated != null) ? sign * stated : 0);
	}

	/** Returns the load to expect once the running tasks show in the readings. */
	synchronized double predict(Readings readings, long now) {
		advance(now);
		double measured = readings.smoothed(this.resource);
		if (readings.nanoTime() != this.readingAt && !Double.isNaN(measured)) {
			this.readingAt = readings.nanoTime();
			this.lowest = Math.min(this.lowest, measured);
			if (this.laggedWeight > UNDECLARED_WEIGHT / 2) {
				double seen = (measured - this.lowest) / this.laggedWeight;
				// A monitor that is behind shows nothing at first, so the factor falls
				// slowly, and more slowly still once the tasks have begun to show.
				double least = this.factor * ((seen < this.factor / 4) ? 0.92 : 0.99);
				this.factor = Math.max(UNDECLARED_WEIGHT / 4, Math.max(least, Math.min(seen, this.factor / 0.92)));
			}
		}
		// What tasks declare is honoured even where the monitor does not show it.
		return Math.max(this.declared, Math.max(measured, this.lowest + this.factor * this.weight));
	}

	private void advance(long now) {
		double lags = Math.max(0, now - this.advancedAt) / 1e9 / this.lagSeconds;
		this.laggedWeight = this.weight + (this.laggedWeight - this.weight) * Math.exp(-lags);
		this.advancedAt = now;
	}

	synchronized LearnedState.Scaling scaling() {
		return new LearnedState.Scaling(this.resource, this.factor, this.lagSeconds);
	}

	synchronized void restore(LearnedState.Scaling scaling) {
		this.factor = scaling.factor();
		this.lagSeconds = Math.max(LAG_SECONDS, scaling.lagSeconds());
	}

}
