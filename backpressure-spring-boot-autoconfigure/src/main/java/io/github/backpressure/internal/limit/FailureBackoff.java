package io.github.backpressure.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * Caps a kind's concurrency under the level at which its calls fail.
 * <p>
 * A burst of failures begins a trial, in which each failed call gives up its slot. If the
 * failures stop, concurrency caused them: the cap stays, and is probed rarely. If they go
 * on while the cap falls, it did not: the cap is lifted, and their rate is the usual one
 * from then on.
 */
final class FailureBackoff {

	private static final int NONE = Integer.MAX_VALUE;

	/** A probe costs about four failures, which is under 0.5% of so many successes. */
	private static final int MIN_PATIENCE = 1000;

	private static final int MAX_PATIENCE = 16 * MIN_PATIENCE;

	/** So many successes in a row are unlikely while a tenth of the calls fail. */
	private static final int MIN_QUIET = 32;

	/** Random failures leave a gap of so many times their mean once in 400. */
	private static final int QUIET_GAPS = 6;

	/** A cap that may be due to a passing outage is lifted after so many rounds. */
	private static final int DOUBTFUL_ROUNDS = 4;

	/**
	 * Overload falls steeply with concurrency, so failures that outlast this are none.
	 */
	private static final double DECISIVE_CUT = 0.8;

	private static final int DECISIVE_FAILURES = 4;

	/**
	 * A server frees a slot a moment after it answers, so one in so many is left free.
	 */
	private static final int MARGIN = 16;

	/** A probe adds one slot in so many with each round. */
	private static final int PROBE_STEP = 10;

	private final int initial;

	private @Nullable FailureHistory history;

	private @Nullable Trial trial;

	private long calls;

	private long failures;

	private int cap = NONE;

	/** The highest concurrency at which a call has succeeded. */
	private int proven;

	/** The cap that the last trial found, or 0. */
	private int level;

	/** The successes that the last cap had to see before its first probe. */
	private int patience;

	private int successesToProbe;

	FailureBackoff(int initial) {
		this.initial = initial;
	}

	int cap() {
		return this.cap;
	}

	void onCall(Call call, int inFlight) {
		call.number = ++this.calls;
		call.concurrency = inFlight;
		call.failuresBefore = this.failures;
	}

	/** Counts a failure among so many calls in flight, itself included. */
	void onFailure(Call call, int inFlight) {
		// Calls that have failed since this one began took no slot of the dependency's.
		call.concurrency = (int) Math.max(inFlight, call.concurrency - (this.failures - call.failuresBefore));
		this.failures++;
		FailureHistory history = (this.history != null) ? this.history : new FailureHistory();
		this.history = history;
		history.add(call.number);
		Trial trial = (this.trial != null) ? this.trial : begin(history, call);
		this.trial = trial;
		if (trial == null || !trial.isUnusual(call, this.calls)) {
			return;
		}
		trial.failuresAlone += (call.concurrency == 1) ? 1 : 0;
		this.cap = Math.max(1, Math.min(this.cap, call.concurrency - 1));
		if (trial.failuresAlone >= DECISIVE_FAILURES
				|| this.cap <= Math.min(DECISIVE_CUT * trial.settledCap, trial.settledCap - DECISIVE_FAILURES)) {
			history.forgetUpTo(trial.firstFailure - 1);
			this.trial = null;
			this.level = 0;
			this.cap = NONE;
		}
	}

	private @Nullable Trial begin(FailureHistory history, Call call) {
		int burst = history.burst();
		if (burst == 0) {
			return null;
		}
		double usualRate = history.rateBefore(burst);
		boolean causedByRise = usualRate == 0 && call.concurrency > Math.max(this.initial, this.proven);
		return new Trial(history.startOf(burst), burst - 1, this.calls, usualRate, causedByRise);
	}

	void onSuccess(Call call) {
		Trial trial = this.trial;
		if (trial != null) {
			if (trial.isQuietAfter(call, this.cap, this.calls)) {
				keepCap(trial);
			}
			return;
		}
		this.proven = Math.max(this.proven, call.concurrency);
		if (this.cap != NONE && --this.successesToProbe <= 0) {
			this.successesToProbe = this.cap;
			this.cap += Math.max(1, this.cap / PROBE_STEP);
			this.cap = (this.patience == 0 || this.cap > 2 * this.level) ? NONE : this.cap;
		}
		// A level is forgotten once calls succeed far above it.
		this.level = (call.concurrency > 2 * this.level + 1) ? 0 : this.level;
	}

	private void keepCap(Trial trial) {
		boolean recurred = 2 * this.cap >= this.level && this.cap <= 2 * this.level;
		this.patience = recurred ? Math.min(MAX_PATIENCE, Math.max(MIN_PATIENCE, 2 * this.patience))
				: trial.causedByRise ? MIN_PATIENCE : 0;
		this.level = this.cap;
		this.cap -= this.cap / MARGIN;
		this.successesToProbe = Math.max(this.patience, DOUBTFUL_ROUNDS * this.cap);
		this.trial = null;
	}

	/**
	 * One test of whether less concurrency ends a burst. In its first round the cap falls
	 * to the calls that succeed; failures after that round are <em>late</em>.
	 */
	private static final class Trial {

		final long firstFailure;

		/** The failures began as the limit rose past all that had worked. */
		final boolean causedByRise;

		private final double usualRate;

		/** The cap after the first round, or 0 during it. */
		int settledCap;

		private int lateFailures;

		/** The failures of calls that had no other beside them. */
		int failuresAlone;

		/** The number of the last call before this phase of the trial. */
		private long phaseSince;

		/** The number of the last call before the latest unusual failure. */
		private long quietSince;

		private int failures;

		/** The mean number of calls from one of its failures to the next. */
		private double gap;

		private int successes;

		private int quietSuccesses;

		Trial(long firstFailure, int failures, long calls, double usualRate, boolean causedByRise) {
			this.firstFailure = firstFailure;
			this.failures = failures;
			this.phaseSince = calls;
			this.usualRate = usualRate;
			this.causedByRise = causedByRise;
		}

		/** Counts a failure, and returns false if the usual rate explains it. */
		boolean isUnusual(Call call, long calls) {
			if (this.settledCap > 0 && call.number > this.phaseSince
					&& ++this.lateFailures <= 2 * this.usualRate * (calls - this.phaseSince + MIN_QUIET)) {
				return false;
			}
			this.gap = (double) (call.number - this.firstFailure) / ++this.failures;
			this.quietSince = calls;
			this.quietSuccesses = 0;
			return true;
		}

		/** Counts a success, and returns whether the failures have stopped. */
		boolean isQuietAfter(Call call, int cap, long calls) {
			if (this.settledCap == 0 && call.number > this.phaseSince && ++this.successes >= cap) {
				this.settledCap = cap;
				this.phaseSince = calls;
			}
			return call.number > this.quietSince
					&& ++this.quietSuccesses >= Math.max(Math.max(MIN_QUIET, cap), QUIET_GAPS * this.gap);
		}

	}

}
