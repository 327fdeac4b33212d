package io.github.backpressure.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * Seeks the concurrency with most successes a second, by hill climbing. After each
 * {@link Cohort} it steps up if the last change of concurrency showed that more tasks get
 * more done, and else down. A step is the logarithm of the ratio of two sizes. It begins
 * as a doubling, halves at each turn, and grows again while it keeps its direction.
 */
final class HillClimb {

	private static final double DOUBLING = Math.log(2);

	/** A step costs throughput on either side of the best size, so the least is small. */
	private static final double MIN_STEP = Math.log(1.1);

	/**
	 * More tasks are worth it if a tenth more get a thirtieth more done. A cohort is made
	 * large enough to tell the slope within as much.
	 */
	private static final double MIN_SLOPE = 1.0 / 3;

	/** Fewer tasks than this say little, however alike they are. */
	private static final int MIN_COHORT = 8;

	private final int baseline;

	private int size;

	private @Nullable Cohort cohort;

	private @Nullable Cohort previous;

	private double step = DOUBLING;

	/** How many steps in a row have had this one's direction. */
	private int streak;

	private boolean slowStart = true;

	/** The run time of the last task that succeeded, in nanoseconds, or 0. */
	private double latency;

	private int ended;

	/** The moving variance of the logarithm of what a task adds to the throughput. */
	private double variance;

	HillClimb(int baseline, int size) {
		this.baseline = baseline;
		this.size = size;
	}

	int size() {
		return this.size;
	}

	/** Returns the size, or the last one measured while a larger is being tried. */
	int proven() {
		return (this.previous != null) ? (int) Math.min(this.size, this.previous.concurrency()) : this.size;
	}

	double latencyNanos() {
		return this.latency;
	}

	/** Counts a task that starts, and returns the cohort that takes it, if any. */
	@Nullable Cohort onStart(int running, int max, long now) {
		int size = Math.min(max, this.size);
		// A task that starts well under the limit says nothing about it.
		boolean first = this.previous == null && this.size == this.baseline;
		if (running < size - size / MIN_COHORT && !(first && running > size / 2)) {
			return null;
		}
		if (this.cohort == null) {
			// Each of the two compared cohorts adds variance / count to the error.
			double forNoise = 2 * this.variance / Math.pow(MIN_SLOPE * this.step, 2);
			if (isNarrow(max) && !this.slowStart) {
				// A probe under the top may cost a quarter of the rate, so it is made
				// rarely.
				forNoise = 2 * this.variance / Math.pow(MIN_SLOPE * DOUBLING / 4, 2) * ((size == max) ? 3 : 1);
			}
			this.cohort = new Cohort(first ? size - size / 2
					: (int) Math.max(this.slowStart ? 0 : forNoise, Math.max(MIN_COHORT, size / MIN_COHORT)));
		}
		return this.cohort.onStart(running, now) ? this.cohort : null;
	}

	/** Counts a task that ends, given what {@link #onStart} returned for it. */
	void onEnd(@Nullable Cohort own, boolean succeeded, long latencyNanos, int max, long now) {
		// Differences between neighbours leave out what the limit itself causes.
		double difference = !succeeded ? 1 : (this.latency > 0) ? Math.log((latencyNanos + 1) / this.latency) : 0;
		this.ended = Math.min(2 * MIN_COHORT, this.ended + 1);
		// The bound keeps a single stalled task from enlarging the cohorts that follow.
		this.variance += (Math.min(2, difference * difference / 2) - this.variance) / this.ended;
		this.latency = succeeded ? latencyNanos + 1 : this.latency;
		if (own != null) {
			own.onEnd(succeeded, now);
		}
		Cohort cohort = this.cohort;
		if (cohort != null) {
			cohort.advance(now);
			// No step explains so great a slowdown, so there is no need to see its end.
			boolean overdue = this.previous != null && cohort.cost() > 3 * (1 + this.variance) * this.previous.cost();
			if (cohort.isComplete() || overdue) {
				move(cohort, Math.min(max, this.size), max);
			}
		}
	}

	/** Counts a task that leaves unmeasured, which spoils its cohort. */
	void onAbandon(@Nullable Cohort own) {
		if (own != null && own.equals(this.cohort)) {
			this.cohort = null;
		}
	}

	private void move(Cohort cohort, int from, int max) {
		this.cohort = null;
		if (cohort.failures() == 1) {
			// Without a success there is no slope.
			return;
		}
		double slope = slope(cohort, max);
		boolean failures = cohort.failures() > 0 || (this.previous != null && this.previous.failures() > 0);
		this.previous = cohort;
		// Ending the first climb by chance costs more than one step too many does, so
		// the slope gets the benefit of its standard error.
		slope += this.slowStart ? Math.sqrt(2 * Math.min(1, this.variance) / MIN_COHORT) / DOUBLING : 0;
		// Fewer tasks than the baseline are right only if they get more done.
		boolean up = slope > ((from > this.baseline) ? MIN_SLOPE : isNarrow(max) ? 0 : -MIN_SLOPE);
		this.slowStart &= up;
		this.streak = (up == this.step > 0) ? this.streak + 1 : 0;
		// The steeper the throughput has fallen, the further back its peak lies.
		double turn = up ? 0.5 : Math.max(0.5, Math.min(1, (1 - slope) / 2));
		double length = Math.abs(this.step) * ((this.streak == 0) ? turn : (this.streak > 2) ? 2 : 1);
		// Noise widens the least step, as a small one would need too large a cohort.
		length = Math.min(DOUBLING, Math.max(length, Math.max(MIN_STEP, MIN_SLOPE * this.variance)));
		length = isNarrow(max) ? DOUBLING / 2 : length;
		int to = up ? Math.max(from + 1, (int) Math.round(from * Math.exp(length)))
				: Math.min(from - 1, (int) Math.round(from * Math.exp(-length)));
		this.size = Math.min(max, Math.max(to, failures ? Math.min(from, this.baseline) : 2));
		this.step = (up ? 1 : -1) * ((this.size != from) ? length : MIN_STEP);
	}

	/**
	 * Among so few tasks, a step of one is lost in the noise, and a doubling is too much.
	 */
	private boolean isNarrow(int max) {
		return max < 2 * this.baseline;
	}

	/** Returns by how many percent throughput grows with a percent more concurrency. */
	private double slope(Cohort cohort, int max) {
		if (this.previous == null) {
			return 1;
		}
		double change = Math.log(cohort.concurrency() / this.previous.concurrency());
		if (Math.abs(change) < MIN_STEP / 2) {
			// With no change to learn from, it goes on, or turns back at either end.
			return (this.size < max && (this.size <= this.baseline || this.step > 0)) ? 1 : -1;
		}
		return 1 - Math.log(cohort.cost() / this.previous.cost()) / change;
	}

}
