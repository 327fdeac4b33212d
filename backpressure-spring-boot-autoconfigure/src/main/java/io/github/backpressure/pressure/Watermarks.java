package io.github.backpressure.pressure;

import io.github.backpressure.QueueUsage;

/**
 * The two parts of a queue's capacity between which its state does not change.
 *
 * @param high where it becomes near capacity
 * @param low where it no longer is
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
