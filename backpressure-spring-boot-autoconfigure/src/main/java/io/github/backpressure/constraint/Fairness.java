package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a queue whose tasks keep ending from taking back all the room that they free,
 * while another queue with less of the resource waits for it. Guarded by the budget's
 * lock.
 */
final class Fairness {

	/** A held queue renews its claim every few milliseconds. */
	private static final long CLAIM_LIFE = TimeUnit.MILLISECONDS.toNanos(50);

	/** At most one for each queue. */
	private final List<Claim> claims = new ArrayList<>();

	/** Notes that a queue that has so much of a resource is short of so much more. */
	void claim(Object queue, String resource, double has, double lacks, long now) {
		withdraw(queue);
		this.claims.add(new Claim(queue, resource, has, lacks, now));
	}

	void withdraw(Object queue) {
		for (int i = 0; i < this.claims.size(); i++) {
			if (this.claims.get(i).queue() == queue) {
				this.claims.remove(i);
				return;
			}
		}
	}

	/**
	 * Returns whether a queue's lead over a waiting one is all that keeps that one
	 * waiting.
	 */
	boolean mustYield(Object queue, String resource, double has, long now) {
		for (int i = 0; i < this.claims.size(); i++) {
			Claim claim = this.claims.get(i);
			if (now - claim.madeAt() > CLAIM_LIFE) {
				this.claims.remove(i--);
			}
			else if (claim.queue() != queue && claim.resource().equals(resource) && has - claim.has() > claim.lacks()) {
				return true;
			}
		}
		return false;
	}

	private record Claim(Object queue, String resource, double has, double lacks, long madeAt) {
	}

}
