package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Readings;
import io.github.backpressure.resource.ResourceSampler;

/**
 * Corrects the CPU rule against real readings. Short bursts of work leave gaps, as
 * threads are woken and placed, so tasks that seem to fill the cores may not. When work
 * has been held through a whole sample that shows room, a little more may start.
 */
final class CpuCorrection {

	private static final double MARGIN = 0.05;

	private static final double EXTRA_PER_CORE = 1.0 / 8;

	/** A longer time without an objection means that the rule is no longer the limit. */
	private static final long GAP = TimeUnit.MILLISECONDS.toNanos(100);

	private boolean holding;

	private long holdingSince;

	private long lastHeld;

	private boolean generous;

	void held(long now) {
		if (!isHolding(now)) {
			this.holdingSince = now;
			this.generous = false;
		}
		this.holding = true;
		this.lastHeld = now;
	}

	private boolean isHolding(long now) {
		return this.holding && now - this.lastHeld < GAP;
	}

	/** Returns the cores that may be predicted on top of the threshold. */
	double extraCores(Readings readings, double threshold, double cores, long now) {
		double measured = readings.latest(Readings.CPU);
		if (!isHolding(now) || !(measured <= threshold + MARGIN)) {
			this.generous = false;
		}
		else if (measured < threshold - MARGIN
				&& readings.nanoTime() - this.holdingSince >= ResourceSampler.PERIOD.toNanos()) {
			this.generous = true;
		}
		return this.generous ? Math.max(Math.min(1, threshold * cores), EXTRA_PER_CORE * threshold * cores) : 0;
	}

}
