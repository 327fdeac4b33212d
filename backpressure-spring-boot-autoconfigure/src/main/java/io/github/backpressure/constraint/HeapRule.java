package io.github.backpressure.constraint;

import java.time.Duration;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Holds the head unless it fits in the heap beside the base and the running tasks. */
final class HeapRule {

	private static final Duration PACE = Duration.ofNanos(250_000);

	private final Fairness fairness;

	HeapRule(Fairness fairness) {
		this.fairness = fairness;
	}

	@Nullable Objection judge(TrackedTask head, Outlook outlook, double threshold, long now) {
		double maxHeap = outlook.maxHeap();
		double wanted = outlook.reservedBytes() + HeapCharge.of(head, maxHeap, now);
		// The base may be stale, so light work always has a little room.
		double room = Math.max(threshold * maxHeap - outlook.baseBytes(), HeapLearner.NOISE * maxHeap);
		double load = (outlook.baseBytes() + wanted) / maxHeap;
		// Under min-concurrency 0, a guess or an outsized head must not shut an empty
		// gate.
		boolean alone = outlook.reservedBytes() == 0 && outlook.baseBytes() <= threshold * maxHeap;
		if (wanted > room && !alone) {
			this.fairness.claim(head.gate, Readings.HEAP, outlook.ownBytes(), wanted - room, now);
			return new Objection(Readings.HEAP, "heap", load, threshold);
		}
		// Mere possibilities may use half of the headroom that the threshold leaves.
		double unseen = outlook.unseenBytes() + HeapCharge.unseen(head, maxHeap, now);
		if (outlook.unseenBytes() > 0 && wanted + unseen > room + (1 - threshold) * maxHeap / 2) {
			return new Objection(Readings.HEAP, "pacing", load + unseen / maxHeap, threshold, PACE);
		}
		if (this.fairness.mustYield(head.gate, Readings.HEAP, outlook.ownBytes(), now)) {
			return new Objection(Readings.HEAP, "fair-share", load, threshold);
		}
		return null;
	}

}
