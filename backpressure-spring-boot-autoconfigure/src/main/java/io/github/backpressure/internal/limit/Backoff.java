package io.github.backpressure.internal.limit;

/**
 * Caps a kind's concurrency under the level at which its calls fail. More failures than
 * usual cut the cap by a quarter. After a round of successes the cap rises again, faster
 * with each round. If that meets failures too, the level is a real limit: the cap stays
 * just under it, and tries more only rarely. As in TCP, only calls that began under the
 * present cap can change it.
 */
final class Backoff {

	/** Overload weighs as so many other failures, which is enough for a cut. */
	private static final int OVERLOAD = 4;

	/**
	 * Under a real limit one slot in so many stays free, and the rest before a try at
	 * more grows by this factor, twice at most.
	 */
	private static final int FACTOR = 16;

	private final FailureRate rate = new FailureRate();

	private double cap = Double.POSITIVE_INFINITY;

	/** Counts the changes of the cap. */
	private int epoch;

	/** How many calls of this epoch have succeeded, less those that failures cancel. */
	private double successes;

	/** How many tasks have succeeded since one was lost to a refusal. */
	private long sinceLoss = Integer.MAX_VALUE;

	/**
	 * After an outage, how many tasks must succeed before the cap may go under the
	 * baseline again. Refusals that fewer calls did not end have some other cause.
	 */
	private int outageMemory;

	/** How many cuts have followed the first one with no rise between them. */
	private int furtherCuts;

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
	 * @param overload whether the failure is a sign of overload, which may take the cap
	 * under the baseline if it has lately cost a task
	 */
	void onFailure(Call call, int inFlight, boolean overload, int baseline) {
		if (call.epoch == this.epoch) {
			this.successes = Math.max(0, this.successes - (overload ? 0 : this.rate.successesPerFailure()));
			if (this.rate.onFailures(overload ? OVERLOAD : 1)) {
				cut(Math.max(inFlight / 2, call.concurrency - 1), overload, baseline);
			}
		}
		boolean atBaseline = call.concurrency <= baseline;
		this.rate.learn(true, atBaseline);
		// Tasks fail at the baseline too, so the rises may have been blamed in error.
		this.failedRises = (atBaseline && !overload) ? 0 : this.failedRises;
	}

	/** Takes the cap under the number of calls beside which one has failed. */
	private void cut(int level, boolean overload, int baseline) {
		// A call that fails alone shows an outage, which fewer calls do not mend.
		boolean outage = level == 0;
		this.outageMemory = outage ? FACTOR * FailureRate.SPAN : this.outageMemory;
		if (this.rise > 0) {
			this.failedRises++;
		}
		else if (outage || this.successes >= this.cap) {
			this.failedRises = 0;
		}
		this.furtherCuts = (this.rise > 0 || Double.isInfinite(this.cap)) ? 0 : this.furtherCuts + 1;
		// Two cuts have not helped. Only the baseline can show whether any would.
		boolean trial = !overload && this.furtherCuts > 1 && this.cap > baseline;
		if (trial) {
			this.rate.relearn();
		}
		int cut = level - level / ((this.rise > 0) ? FACTOR : 4);
		boolean costsTasks = overload && this.outageMemory == 0
				&& (this.sinceLoss < FailureRate.SPAN || this.cap < baseline);
		change((outage || trial) ? baseline : Math.min(this.cap, Math.max(cut, costsTasks ? 1 : baseline)), 0);
	}

	/** Counts a task whose last call was refused. */
	void onLoss() {
		this.sinceLoss = 0;
	}

	/** Counts a success. The cap is lifted once it has passed the size that it caps. */
	void onSuccess(Call call, int size, int baseline) {
		this.rate.learn(false, call.concurrency <= baseline);
		this.rate.onSuccess();
		this.sinceLoss++;
		this.outageMemory = Math.max(0, this.outageMemory - 1);
		boolean rests = this.rise == 0 && this.failedRises > 0;
		double needed = Math.max(this.cap,
				rests ? FailureRate.SPAN * Math.pow(FACTOR, Math.min(2, this.failedRises)) : 0);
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
