package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Readings;

/**
 * Learns how much running tasks add to a monitored resource, and how late that shows, so
 * that recently started work can be charged before the readings catch up.
 * <p>
 * Each task has a weight: its declared load, else a guess. The model follows the total
 * weight with several lags, and fits the changes in the reading to the changes in each.
 * The best fit gives the lag, and its slope the factor by which weights are corrected.
 */
final class ResourceModel {

	/** Lets a few dozen unknown tasks onto an idle resource before the first evidence. */
	private static final double UNDECLARED_WEIGHT = 0.02;

	private static final double[] LAG_SECONDS = { 0.5, 1, 2, 4, 8, 16 };

	/** The lag assumed until one is learned: that of the sampler's smoothing. */
	private static final int FIRST_LAG = 2;

	/** How much evidence the assumption that weights are right is worth. */
	private static final double PRIOR = 1e-5;

	private static final double LONG_VIEW_SECONDS = 10;

	private static final double MEMORY = 0.99;

	/** Readings before the factor may fall, and how far it may fall with each. */
	private static final int PATIENCE = 12;

	private static final double MAX_FALL = 0.85;

	private static final double MIN_FACTOR = 0.02;

	private static final double MAX_FACTOR = 50;

	private static final double SECOND = TimeUnit.SECONDS.toNanos(1);

	private final String resource;

	/** Guarded by this, as are all the fields below. */
	private final double[] lagged = new double[LAG_SECONDS.length];

	private final double[] laggedAtReading = new double[LAG_SECONDS.length];

	private final double[] variance = new double[LAG_SECONDS.length];

	private final double[] covariance = new double[LAG_SECONDS.length];

	private double weight;

	private double declared;

	private int tasks;

	private long advancedAt;

	private long readingAt;

	private double reading = Double.NaN;

	private int lag = FIRST_LAG;

	private double factor = 1;

	private int lessons;

	private double meanReading;

	private double meanWeight;

	ResourceModel(String resource) {
		this.resource = resource;
	}

	/** CPU, heap and connections are measured for each task, and need no model. */
	static boolean isModelled(String resource) {
		return !resource.equals(Readings.CPU) && !resource.equals(Readings.HEAP)
				&& !resource.equals(Readings.CONNECTIONS);
	}

	synchronized Charge charge(Load load, long now) {
		Double stated = load.resources().get(this.resource);
		Charge charge = new Charge(this, (stated != null) ? stated : UNDECLARED_WEIGHT, stated != null);
		change(charge, 1, now);
		return charge;
	}

	synchronized void release(Charge charge, long now) {
		change(charge, -1, now);
	}

	private void change(Charge charge, int sign, long now) {
		advance(now);
		this.tasks += sign;
		// Starting from zero again keeps rounding errors from adding up.
		this.weight = (this.tasks == 0) ? 0 : this.weight + sign * charge.weight();
		this.declared = (this.tasks == 0) ? 0 : this.declared + (charge.declared() ? sign * charge.weight() : 0);
	}

	/** Returns the load to expect once the running tasks show in the readings. */
	synchronized double predict(Readings readings, long now) {
		advance(now);
		double measured = readings.smoothed(this.resource);
		if (readings.nanoTime() != this.readingAt || Double.isNaN(this.reading)) {
			learn(measured, (readings.nanoTime() - this.readingAt) / SECOND);
			this.readingAt = readings.nanoTime();
		}
		// A real lag starts later than the model's, so the next longer one is charged.
		double seen = this.laggedAtReading[Math.min(this.lag + 1, LAG_SECONDS.length - 1)];
		double unseen = Math.max(0, this.weight - Math.min(seen, this.laggedAtReading[this.lag]));
		// The long view stops the swings that an error in the lag would otherwise feed.
		double settled = this.meanReading + this.factor * (this.weight - this.meanWeight);
		// What tasks declare is honoured even where the monitor does not show it.
		return Math.max(this.declared, Math.max(settled, measured + this.factor * unseen));
	}

	private void advance(long now) {
		double seconds = (now - this.advancedAt) / SECOND;
		for (int i = 0; seconds > 0 && i < LAG_SECONDS.length; i++) {
			this.lagged[i] = this.weight + (this.lagged[i] - this.weight) * Math.exp(-seconds / LAG_SECONDS[i]);
		}
		this.advancedAt = now;
	}

	private void learn(double measured, double seconds) {
		double change = measured - this.reading;
		boolean moved = Math.abs(this.lagged[0] - this.laggedAtReading[0]) > UNDECLARED_WEIGHT / 100;
		if (moved && !Double.isNaN(change)) {
			double bestFit = 0;
			for (int i = 0; i < LAG_SECONDS.length; i++) {
				double step = this.lagged[i] - this.laggedAtReading[i];
				this.variance[i] = MEMORY * this.variance[i] + step * step;
				this.covariance[i] = MEMORY * this.covariance[i] + step * change;
				double fit = this.covariance[i] / Math.sqrt(this.variance[i] + Double.MIN_NORMAL);
				if (fit > bestFit) {
					bestFit = fit;
					this.lag = i;
				}
			}
			double slope = (this.covariance[this.lag] + PRIOR) / (this.variance[this.lag] + PRIOR);
			// A monitor that reports in steps shows nothing at first, so it needs time.
			this.lessons = Math.min(PATIENCE, this.lessons + 1);
			double least = Math.max(MIN_FACTOR, ((this.lessons < PATIENCE) ? 1 : MAX_FALL) * this.factor);
			this.factor = Math.max(least, Math.min(MAX_FACTOR, slope));
		}
		if (!Double.isNaN(measured)) {
			double pace = Double.isNaN(this.reading) ? 1 : 1 - Math.exp(-seconds / LONG_VIEW_SECONDS);
			this.meanReading += pace * (measured - this.meanReading);
			this.meanWeight += pace * (this.lagged[this.lag] - this.meanWeight);
		}
		this.reading = measured;
		System.arraycopy(this.lagged, 0, this.laggedAtReading, 0, LAG_SECONDS.length);
	}

	synchronized LearnedState.Scaling scaling() {
		return new LearnedState.Scaling(this.resource, this.factor, LAG_SECONDS[this.lag]);
	}

	synchronized void restore(LearnedState.Scaling scaling) {
		this.factor = Math.max(MIN_FACTOR, Math.min(MAX_FACTOR, scaling.factor()));
		this.lag = 0;
		while (this.lag < LAG_SECONDS.length - 1 && LAG_SECONDS[this.lag] < scaling.lagSeconds()) {
			this.lag++;
		}
	}

	/** The weight that a task has put on the model of a resource. */
	record Charge(ResourceModel model, double weight, boolean declared) {

	}

}
