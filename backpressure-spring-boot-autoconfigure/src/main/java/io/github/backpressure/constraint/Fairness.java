package io.github.backpressure.constraint;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a queue whose tasks keep ending from taking back all the room that they free,
 * while another queue with less of the resource waits for it.
 */
final class Fairness {

	/** A held queue renews its claim every few milliseconds. */
	private static final long CLAIM_LIFE = TimeUnit.MILLISECONDS.toNanos(50);

	private final Map<Object, Claim> claims = new ConcurrentHashMap<>();

	/** Notes that a queue that has so much of a resource is short of so much more. */
	void claim(Object queue, String resource, double has, double lacks, long now) {
		this.claims.put(queue, new Claim(resource, has, lacks, now));
	}

	void withdraw(Object queue) {
		this.claims.remove(queue);
	}

	/**
	 * Returns whether a queue's lead over a waiting one is all that keeps that one
	 * waiting.
	 */
	boolean mustYield(Object queue, String resource, double has, long now) {
		if (this.claims.isEmpty()) {
			return false;
		}
		this.claims.values().removeIf((claim) -> now - claim.madeAt() > CLAIM_LIFE);
		for (Map.Entry<Object, Claim> entry : this.claims.entrySet()) {
			Claim claim = entry.getValue();
			if (entry.getKey() != queue && claim.resource().equals(resource) && has - claim.has() > claim.lacks()) {
				return true;
			}
		}
		return false;
	}

	private record Claim(String resource, double has, double lacks, long madeAt) {
	}

}
