package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.internal.heap.TaskHeap;
import io.github.backpressure.resource.Readings;

/**
 * Lets one task at a time past the CPU and heap rules when nothing has started for a
 * second, so that long or hung tasks cannot stop the queue.
 */
final class EscapeRule {

	private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

	private @Nullable MeteredTask escaped;

	private long starts = -1;

	private long stalledSince;

	/** Returns whether a head that only CPU or heap holds may start all the same. */
	boolean allows(MeteredTask head, Objection objection, LoadForecast forecast, long now) {
		long starts = head.queue.starts.get();
		if (starts != this.starts) {
			this.starts = starts;
			this.stalledSince = now;
		}
		boolean oneIsOut = this.escaped != null && this.escaped.isUnderway();
		if (oneIsOut || now - this.stalledSince < PATIENCE) {
			return false;
		}
		// The heap is held for a kind's own tasks with reason, and a known need is no
		// guess.
		double free = forecast.maxHeap() - forecast.baseBytes() - forecast.reservedBytes();
		if (objection.resource().equals(Readings.HEAP) && (head.kind.running.get() > 0
				|| head.expectedLoad().heapBytes() > Math.max(TaskHeap.NOISE * forecast.maxHeap(), free / 2))) {
			return false;
		}
		this.escaped = head;
		return true;
	}

}
