package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * Lets one task at a time past the CPU and heap rules when nothing has started for a
 * second, so that one long task in the guaranteed place cannot stop the queue.
 */
final class EscapeRule {

	private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

	private @Nullable TrackedTask escaped;

	private long starts = -1;

	private long stalledSince;

	/**
	 * Returns whether a head that only CPU or heap holds may start all the same.
	 * @param starts how many tasks the queue has started so far
	 */
	boolean allows(TrackedTask head, Outlook outlook, long starts, long now) {
		if (starts != this.starts) {
			this.starts = starts;
			this.stalledSince = now;
		}
		boolean oneIsOut = this.escaped != null && this.escaped.isUnderway();
		if (oneIsOut || now - this.stalledSince < PATIENCE) {
			return false;
		}
		// A wrong guess should not stall the queue, but a known need is no guess.
		double need = HeapCharge.evidence(head);
		double free = outlook.maxHeap() - outlook.baseBytes() - outlook.reservedBytes();
		if (need > Math.max(HeapLearner.NOISE * outlook.maxHeap(), free / 2)) {
			return false;
		}
		this.escaped = head;
		return true;
	}

}
