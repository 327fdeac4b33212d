package io.github.backpressure.internal.limit;

/**
 * Tells whether calls fail more often than they do at the baseline, by a CUSUM test. The
 * usual rate is learned at the baseline alone, so failures that more concurrency causes
 * never become usual.
 */
final class FailureRate {

	/** The usual rate is an average over about this many calls. */
	static final int SPAN = 64;

	/** The rate known so far weighs as this many calls when it is learned anew. */
	private static final int PRIOR = 8;

	/** The test asks whether the odds of a failure have grown by this factor. */
	private static final double ODDS = 8;

	/** The logarithm of the likelihood ratio at which the test says that they have. */
	private static final double ALARM = Math.log(1000);

	private double usual;

	/** How many calls the usual rate rests on. */
	private int calls = PRIOR;

	/** The moving average of failures among all calls. */
	private double recent;

	private boolean lastFailed;

	/** The cumulative sum of the calls' log-likelihood ratios. */
	private double evidence;

	/** Adds a call to the usual rate. A run of failures, as in an outage, counts once. */
	void learn(boolean failed, boolean atBaseline) {
		if (atBaseline && !this.lastFailed) {
			this.calls = Math.min(SPAN, this.calls + 1);
			this.usual += ((failed ? 1 : 0) - this.usual) / this.calls;
		}
		this.lastFailed = failed;
		// Failures that have become rare at any concurrency are no longer usual.
		this.recent += ((failed ? 1 : 0) - this.recent) / SPAN;
		this.usual = Math.min(this.usual, ODDS * this.recent);
	}

	/** Lets the next calls at the baseline outweigh the earlier ones. */
	void relearn() {
		this.calls = PRIOR;
	}

	/** Returns how many successes a failure cancels. The rarer it is, the more. */
	double successesPerFailure() {
		return failureWeight() / successWeight();
	}

	/** Adds failures to the test, and returns whether there are more than usual. */
	boolean onFailures(int count) {
		this.evidence = Math.min(ALARM, this.evidence + count * failureWeight());
		return this.evidence >= ALARM;
	}

	void onSuccess() {
		this.evidence = Math.max(0, this.evidence - successWeight());
	}

	/** Returns the logarithm of how much likelier the worse odds would make a failure. */
	private double failureWeight() {
		return Math.log(ODDS) - successWeight();
	}

	/** Returns the logarithm of how much rarer the worse odds would make a success. */
	private double successWeight() {
		double standardError = Math.sqrt(this.usual * (1 - this.usual) / this.calls);
		return Math.log1p((ODDS - 1) * Math.min(1, Math.max(this.usual + standardError, 1.0 / SPAN)));
	}

}
