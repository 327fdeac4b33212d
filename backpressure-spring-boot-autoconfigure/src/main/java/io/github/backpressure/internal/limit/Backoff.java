package io.github.backpressure.internal.limit;

/**
 * Caps a kind's concurrency under the level at which its calls fail. A run of failures
 * that the usual rate does not explain cuts the cap by a quarter. After a round of
 * successes the cap rises again, faster with each round. If that meets failures too, the
 * level is a real limit: the cap stays just under it, and tries more only rarely. As in
 * TCP, only calls that began under the present cap can change it.
 */
final class Backoff {

	/** A run of failures is no accident if its chance is less than this. */
	private static final double CHANCE = 0.001;

	/** The usual rate of failures is a moving average over about this many calls. */
	private static final int SPAN = 64;

	/**
	 * Under a real limit one slot in so many stays free, and the rest before a try at
	 * more grows by this factor, twice at most.
	 */
	private static final int FACTOR = 16;

	private double cap = Double.POSITIVE_INFINITY;

	/** Counts the changes of the cap. */
	private int epoch;

	/** How many calls of this epoch have succeeded. */
	private long successes;

	/** How many tasks have succeeded since one was lost to a refusal. */
	private long sinceLoss = Integer.MAX_VALUE;

	/**
	 * After an outage, how many tasks must succeed before the cap may go under the
	 * baseline again. Refusals that fewer calls did not end have some other cause.
	 */
	private int outageMemory;

	private double failureRate;

	/** The chance of the present run of failures, and the usual rate as it began. */
	private double chance = 1;

	private double rateBefore;

	/** How many rises in a row have met failures. */
	private int failedRises;

	/** The part by which the cap last rose, or 0 after a cut. */
	private double rise;

	int cap() {
		return (int) this.cap;
	}

	int epoch() {
		return this.epoch;
	}

	/**
	 * Counts a failure.
	 * @param inFlight the other calls that are in flight
	 * @param overload whether the failure is a sign of overload, which weighs double and
	 * may take the cap under the baseline if it has lately cost a task
	 */
	void onFailure(Call call, int inFlight, boolean overload, int baseline) {
		if (call.epoch != this.epoch) {
			this.failureRate += overload ? 0 : (1 - this.failureRate) / SPAN;
			return;
		}
		this.rateBefore = (this.chance == 1) ? Math.max(this.failureRate, 1.0 / SPAN) : this.rateBefore;
		this.chance *= Math.pow(this.rateBefore, overload ? 2 : 1);
		boolean explained = this.chance >= CHANCE || this.rateBefore == 1;
		int level = Math.max(inFlight / 2, call.concurrency - 1);
		if (explained || !overload || level < baseline) {
			this.failureRate += (1 - this.failureRate) / SPAN;
		}
		if (explained) {
			return;
		}
		// A call that fails alone shows an outage, which fewer calls do not mend.
		boolean outage = level == 0;
		this.rateBefore = outage ? 1 : this.rateBefore;
		this.outageMemory = outage ? FACTOR * SPAN : this.outageMemory;
		if (this.rise > 0 && (overload || this.rateBefore < 1.0 / FACTOR)) {
			this.failedRises++;
		}
		else if (outage || this.successes >= this.cap) {
			this.failedRises = 0;
		}
		int cut = level - level / ((this.rise > 0) ? FACTOR : 4);
		boolean costsTasks = overload && this.outageMemory == 0 && (this.sinceLoss < SPAN || this.cap < baseline);
		change(outage ? baseline : Math.min(this.cap, Math.max(cut, costsTasks ? 1 : baseline)), 0);
	}

	/** Counts a task whose last call was refused. */
	void onLoss() {
		this.sinceLoss = 0;
	}

	/** Counts a success. The cap is lifted once it has passed the size that it caps. */
	void onSuccess(Call call, int size) {
		this.chance = 1;
		this.sinceLoss++;
		this.outageMemory = Math.max(0, this.outageMemory - 1);
		this.failureRate -= this.failureRate / SPAN;
		boolean rests = this.rise == 0 && this.failedRises > 0;
		double needed = Math.max(this.cap, rests ? SPAN * Math.pow(FACTOR, Math.min(2, this.failedRises)) : 0);
		if (call.epoch == this.epoch && ++this.successes >= needed / 2) {
			double rise = rests ? 1.0 / FACTOR : Math.min(1, Math.max(0.25, 4 * this.rise));
			boolean lifts = this.cap >= 2 * size;
			change(lifts ? Double.POSITIVE_INFINITY : Math.ceil(this.cap * (1 + rise)), lifts ? 0 : rise);
		}
	}

	private void change(double cap, double rise) {
		this.cap = cap;
		this.rise = rise;
		this.successes = 0;
		this.epoch++;
	}

}
