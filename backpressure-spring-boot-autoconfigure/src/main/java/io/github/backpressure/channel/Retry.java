package io.github.backpressure.channel;

import java.time.Duration;

import io.github.backpressure.internal.engine.RunResult;

/**
 * The decision on a failed attempt. An item keeps its slot while it waits for the next.
 */
public final class Retry {

	private static final Duration LONGEST = Duration.ofDays(365);

	private static final Retry NEVER = new Retry(RunResult.FAILED);

	final RunResult runResult;

	private Retry(RunResult runResult) {
		this.runResult = runResult;
	}

	/** The item fails. */
	public static Retry never() {
		return NEVER;
	}

	/**
	 * After the delay the item goes before all queued work. Other work runs meanwhile.
	 */
	public static Retry first(Duration delay) {
		return after(delay, true);
	}

	/**
	 * After the delay the item goes behind all queued work, though not of its own key.
	 */
	public static Retry last(Duration delay) {
		return after(delay, false);
	}

	private static Retry after(Duration delay, boolean first) {
		if (delay.isNegative() || delay.compareTo(LONGEST) > 0) {
			throw new IllegalArgumentException("A retry's delay must be from zero to 365 days, but is " + delay);
		}
		return new Retry(new RunResult(null, delay.toNanos(), first));
	}

}
