package io.github.backpressure.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * Caps a kind's concurrency under the level at which its calls fail.
 * <p>
 * A burst of failures cuts the cap and begins a {@link BackoffTrial}, in which each
 * further failed call gives up its slot. If the failures go on while the cap falls,
 * concurrency did not cause them: the cap is lifted, and their rate is the usual one from
 * then on. If they stop, the cap rises a little with each round. A failure on the way up
 * confirms the level, which is then probed ever more rarely.
 */
final class FailureBackoff {

	private static final int NONE = Integer.MAX_VALUE;

	/**
	 * Tasks also do work outside their calls, so failures set in gradually. The first cut
	 * goes below that range.
	 */
	private static final double FIRST_CUT = 0.75;

	/** A cap is lifted once it has risen by this factor, past where the burst began. */
	private static final double LIFT = 1.5;

	/** A rise adds one slot in so many, and a confirmed level leaves as many free. */
	private static final int STEP = 16;

	/** A probe costs a few failures, which is well under 1% of so many successes. */
	private static final int MIN_PATIENCE = 1000;

	private static final int MAX_PATIENCE = 16 * MIN_PATIENCE;

	private @Nullable FailureHistory history;

	/** Present for as long as there is a cap. */
	private @Nullable BackoffTrial trial;

	private long calls;

	private long failures;

	private int cap = NONE;

	/** The cap under which the failures last stopped. */
	private int level;

	/** The successes that a confirmed level must see before a probe, or 0. */
	private int patience;

	private int successesToRise;

	int cap() {
		return this.cap;
	}

	void onCall(Call call, int inFlight) {
		call.number = ++this.calls;
		call.concurrency = inFlight;
		call.failuresBefore = this.failures;
	}

	/**
	 * Counts a failure among so many calls in flight, itself included.
	 * @param floor the least cap that such a failure may cause
	 */
	void onFailure(Call call, int inFlight, boolean refused, int floor) {
		// Calls that have failed since this one began took no slot of the dependency's.
		call.concurrency = (int) Math.max(inFlight, call.concurrency - (this.failures - call.failuresBefore));
		this.failures++;
		FailureHistory history = (this.history != null) ? this.history : new FailureHistory();
		this.history = history;
		history.add(call.number);
		BackoffTrial trial = this.trial;
		if (trial == null) {
			int burst = history.burst(refused);
			if (burst == 0) {
				return;
			}
			trial = new BackoffTrial(history.startOf(burst), burst - 1, history.rateBefore(burst), this.calls);
			this.cap = Math.max(floor, (int) (FIRST_CUT * call.concurrency));
		}
		else if (trial.isUsual(this.calls)) {
			return;
		}
		else if (trial.isQuiet() && this.cap > this.level) {
			trial = new BackoffTrial(call.number, 0, trial.usualRate, this.calls);
			this.patience = Math.min(MAX_PATIENCE, Math.max(MIN_PATIENCE, 2 * this.patience));
		}
		this.trial = trial;
		this.cap = Math.min(this.cap, Math.max(floor, call.concurrency - 1));
		trial.onFailure(call, floor, this.calls);
		if (trial.clearsConcurrency(this.cap)) {
			history.forgetUpTo(trial.firstFailure - 1);
			lift();
		}
	}

	void onSuccess(Call call) {
		BackoffTrial trial = this.trial;
		if (trial == null) {
			return;
		}
		if (!trial.isQuiet()) {
			trial.onSuccess(call, this.cap);
			if (trial.isQuiet()) {
				this.level = this.cap;
				this.cap -= (this.patience > 0) ? this.cap / STEP : 0;
				this.successesToRise = this.patience;
			}
		}
		else if (--this.successesToRise <= 0) {
			this.cap += Math.max(1, this.cap / STEP);
			this.successesToRise = this.cap;
			if (this.cap > LIFT * this.level + 2) {
				lift();
			}
		}
	}

	private void lift() {
		this.trial = null;
		this.cap = NONE;
		this.patience = 0;
	}

}
