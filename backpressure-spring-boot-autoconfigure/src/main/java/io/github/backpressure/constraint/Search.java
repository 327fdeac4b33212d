package io.github.backpressure.constraint;

import org.jspecify.annotations.Nullable;

/**
 * One phase of a {@link Window}'s search for its best size. Rounds are compared by the
 * slope of log latency over log size: at 0 more tasks cost nothing, and at 1 they gain
 * nothing.
 */
sealed interface Search permits Climb, Hover {

	/** Returns the size to try. */
	double size();

	/** Returns what follows from the round at that size, or null if it is too early. */
	@Nullable Search next(Evidence evidence);

	/**
	 * A round so far, beside the one before.
	 *
	 * @param round the round
	 * @param now its latencies
	 * @param before those of the round before
	 * @param step the logarithm of the ratio of their sizes
	 * @param noise the deviation of a latency within a round
	 * @param max the most tasks that the queue runs at once
	 */
	record Evidence(Round round, Latencies now, Latencies before, double step, double noise, int max) {

		/**
		 * Returns the standard error of the difference between this round and a sample.
		 */
		double errorAgainst(Latencies other) {
			return this.noise * Math.sqrt(1 / this.now.count() + 1 / other.count());
		}

	}

}
