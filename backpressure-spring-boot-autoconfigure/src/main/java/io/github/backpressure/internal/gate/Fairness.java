package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.Objection;
import io.github.backpressure.internal.gate.Usage.Measure;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a queue whose tasks keep ending from taking back all the room that they free,
 * while another queue with less of the resource waits for it. It remembers the claim of
 * the queue that has least, and a lost update does no harm.
 */
final class Fairness {

	private volatile @Nullable Claim claim;

	/** Notes how a head was judged, and returns why it must wait, or null. */
	@Nullable Objection review(GatedQueue queue, @Nullable Objection objection, double cores, long now) {
		Claim claim = this.claim;
		// A held queue renews its claim every few milliseconds.
		boolean stands = claim != null && !claim.queue.equals(queue) && now - claim.madeAt < 2 * Rule.LATER.toNanos();
		double lead = (claim != null) ? part(queue, claim.lack, cores) - part(claim.queue, claim.lack, cores) : 0;
		if (objection != null && (objection.rule().equals(Rule.HEAP) || objection.rule().equals(Rule.CPU))) {
			this.claim = (stands && lead > 0) ? claim : new Claim(queue, objection, now);
		}
		else if (claim != null && !stands) {
			this.claim = null;
		}
		// A queue yields if its lead is all that keeps the other waiting.
		return (objection == null && claim != null && stands && lead > claim.lack.load() - claim.lack.threshold())
				? new Objection(claim.lack.resource(), Rule.FAIR_SHARE, claim.lack.load(), claim.lack.threshold())
				: objection;
	}

	/** Returns the part that a queue's tasks have of the resource that is lacking. */
	private static double part(GatedQueue queue, Objection lack, double cores) {
		return lack.rule().equals(Rule.HEAP) ? queue.usage.get(Measure.BYTES) / queue.ledger.heap().max()
				: queue.usage.get(Measure.MILLICORES) / 1000.0 / cores;
	}

	private record Claim(GatedQueue queue, Objection lack, long madeAt) {
	}

}
