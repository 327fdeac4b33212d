package io.github.backpressure.internal.limit;

/**
 * Tests whether less concurrency ends a burst of failures. In the first round the cap
 * falls to the calls that succeed. Overload ends there, so the trial watches whether
 * failures push the cap further down.
 */
final class BackoffTrial {

	/** So many successes in a row are unlikely while a tenth of the calls fail. */
	private static final int MIN_QUIET = 32;

	/** Random failures leave a gap of so many times their mean once in 400. */
	private static final int QUIET_GAPS = 6;

	/** Failures that outlast a cut of the cap to this part are not from overload. */
	private static final double DECISIVE_CUT = 0.8;

	private static final int DECISIVE_FAILURES = 4;

	/** Under this usual rate, every failure is unusual. */
	private static final double RARE = 0.005;

	/** At twice the usual rate, chance exceeds this allowance once in 500 failures. */
	private static final double MAX_ALLOWANCE = 5;

	/** The number of the call with which the burst began. */
	final long firstFailure;

	/** The part of the calls that failed before the burst. */
	final double usualRate;

	/** The number of the last call before the trial. */
	private final long since;

	private int failures;

	/** The failures of calls at a concurrency that cannot be cut further. */
	private int failuresAtFloor;

	/** The mean number of calls from one of the trial's failures to the next. */
	private double gap;

	/**
	 * The failures that the usual rate still explains, as of call {@link #allowanceAt}.
	 */
	private double allowance;

	private long allowanceAt;

	private int firstRoundSuccesses;

	/** The cap after the first round, or 0 during it. */
	private int settledCap;

	/** The number of the last call before the latest unusual failure. */
	private long quietSince;

	private int quietSuccesses;

	private boolean quiet;

	BackoffTrial(long firstFailure, int failures, double usualRate, long calls) {
		this.firstFailure = firstFailure;
		this.failures = failures;
		this.usualRate = usualRate;
		this.since = calls;
		this.allowanceAt = calls;
	}

	/** Returns whether the usual rate explains one more failure, by a token bucket. */
	boolean isUsual(long calls) {
		double refill = (this.usualRate < RARE) ? 0 : 2 * this.usualRate * (calls - this.allowanceAt);
		this.allowance = Math.min(MAX_ALLOWANCE, this.allowance + refill);
		this.allowanceAt = calls;
		boolean usual = this.allowance >= 1;
		this.allowance -= usual ? 1 : 0;
		return usual;
	}

	/** Counts an unusual failure. */
	void onFailure(Call call, int floor, long calls) {
		this.gap = (double) (call.number - this.firstFailure) / ++this.failures;
		this.failuresAtFloor += (call.concurrency <= floor) ? 1 : 0;
		this.quietSince = calls;
		this.quietSuccesses = 0;
		this.quiet = false;
	}

	void onSuccess(Call call, int cap) {
		if (this.settledCap == 0 && call.number > this.since && ++this.firstRoundSuccesses >= cap) {
			this.settledCap = cap;
		}
		this.quiet = call.number > this.quietSince
				&& ++this.quietSuccesses >= Math.max(Math.max(MIN_QUIET, cap), QUIET_GAPS * this.gap);
	}

	/** Returns whether the failures have stopped. */
	boolean isQuiet() {
		return this.quiet;
	}

	/** Returns whether the failures have outlasted every cut that overload could need. */
	boolean clearsConcurrency(int cap) {
		return this.failuresAtFloor >= DECISIVE_FAILURES
				|| cap <= Math.min(DECISIVE_CUT * this.settledCap, this.settledCap - DECISIVE_FAILURES);
	}

}
