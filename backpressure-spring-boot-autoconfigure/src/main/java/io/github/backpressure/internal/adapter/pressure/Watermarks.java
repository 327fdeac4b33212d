package io.github.backpressure.internal.adapter.pressure;

import io.github.backpressure.QueueUsage;

/**
 * The hysteresis band of a queue's fill, as fractions of its capacity.
 *
 * @param high the fill at which the queue counts as near capacity
 * @param low the fill at which it no longer does
 */
public record Watermarks(double high, double low) {

	/** Returns whether the usage is at or above the high watermark. */
	public boolean isHigh(QueueUsage usage) {
		return fill(usage) >= this.high;
	}

	/** Returns whether the usage is at or below the low watermark. */
	public boolean isLow(QueueUsage usage) {
		return fill(usage) <= this.low;
	}

	private static double fill(QueueUsage usage) {
		return (double) usage.used() / usage.capacity();
	}

}
