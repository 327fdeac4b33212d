package io.github.backpressure.constraint;

import java.time.Duration;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/** Holds the head unless it fits in the heap beside the base and the running tasks. */
final class HeapRule {

	private static final Duration PACE = Duration.ofNanos(250_000);

	/** The part of the headroom over the threshold that mere possibilities may use. */
	private static final double CEILING = 0.5;

	private final Budget budget;

	HeapRule(Budget budget) {
		this.budget = budget;
	}

	@Nullable Objection judge(TrackedTask head, Outlook outlook, double threshold, long now) {
		double maxHeap = outlook.maxHeap();
		double evidence = Math.min(maxHeap, HeapCharge.evidence(head));
		double wanted = outlook.reservedBytes() + Math.max(evidence, HeapCharge.guess(head, maxHeap, now));
		// The base may be stale, so light work always has a little room.
		double room = Math.max(threshold * maxHeap - outlook.baseBytes(), HeapLearner.NOISE * maxHeap);
		double load = (outlook.baseBytes() + wanted) / maxHeap;
		// Under min-concurrency 0, a guess or an outsized head must not shut an empty
		// gate.
		boolean alone = outlook.reservedBytes() == 0 && outlook.baseBytes() <= threshold * maxHeap;
		double lacks = (wanted > room && !alone) ? lacks(head, outlook, wanted, room, threshold, now) : 0;
		if (lacks > 0) {
			this.budget.fairness.claim(head.gate, Readings.HEAP, outlook.ownBytes(), lacks, now);
			return new Objection(Readings.HEAP, "heap", load, threshold);
		}
		double unseen = outlook.unseenBytes() + Math.max(0, HeapCharge.reach(head, maxHeap, now) - evidence);
		if (outlook.unseenBytes() > 0 && wanted + unseen > room + (1 - threshold) * maxHeap * CEILING) {
			return new Objection(Readings.HEAP, "pacing", load + unseen / maxHeap, threshold, PACE);
		}
		if (this.budget.fairness.mustYield(head.gate, Readings.HEAP, outlook.ownBytes(), now)) {
			return new Objection(Readings.HEAP, "fair-share", load, threshold);
		}
		return null;
	}

	/**
	 * Returns the bytes that are missing when the charges exceed the room. Only what is
	 * known to be held at one time has to fit in that.
	 */
	private double lacks(TrackedTask head, Outlook outlook, double wanted, double room, double threshold, long now) {
		double maxHeap = outlook.maxHeap();
		double ceiling = (threshold + CEILING * (1 - threshold)) * maxHeap - outlook.baseBytes();
		if (wanted > ceiling) {
			return wanted - Math.max(room, ceiling);
		}
		double known = outlook.knownBytes() + HeapCharge.evidence(head);
		// Guesses keep the same margin in proportion, however much of the heap is live.
		double lacks = Math.max(known - room, wanted - Math.max(room, threshold * (maxHeap - outlook.baseBytes())));
		double lean = head.stated().statesHeap() ? 0 : head.kind.leanNanos();
		return (lacks > 0 && lean > 0) ? lacks - this.budget.leavingBytes(lean, now) : lacks;
	}

}
