package io.github.backpressure.internal.limit;

import java.util.Arrays;

/**
 * The latest failures of a kind, by the numbers of their calls. It tells a burst from a
 * steady background with a scan statistic: how likely it is that the last few would lie
 * so close together, were all of them spread at random over the calls.
 */
final class FailureHistory {

	private static final int CAPACITY = 64;

	/** A new kind is credited with so many successes, so its first round can burst. */
	private static final int PRIOR_SUCCESSES = 32;

	/**
	 * The chance under which failures are a burst. It is divided by the cube of the
	 * number of failures, which keeps the sum of all false alarms small.
	 */
	private static final double SIGNIFICANCE = 0.2;

	/** Overload is taken to cause a refusal this much more often than an error. */
	private static final double REFUSAL_ODDS = 10;

	/** In ascending order. */
	private final long[] numbers = new long[CAPACITY];

	private int size;

	/** The number of the call after which the history begins. */
	private long since = -PRIOR_SUCCESSES;

	void add(long number) {
		if (this.size == CAPACITY) {
			forgetUpTo(this.numbers[0]);
		}
		this.numbers[this.size++] = number;
		Arrays.sort(this.numbers, 0, this.size);
	}

	void forgetUpTo(long number) {
		int forgotten = 0;
		while (forgotten < this.size && this.numbers[forgotten] <= number) {
			forgotten++;
		}
		this.size -= forgotten;
		System.arraycopy(this.numbers, forgotten, this.numbers, 0, this.size);
		this.since = Math.max(this.since, number);
	}

	/**
	 * Returns how many of the last failures make up the clearest burst, or 0.
	 * @param refused whether the last was a refusal by the service
	 */
	int burst(boolean refused) {
		long last = this.numbers[this.size - 1];
		double combinations = 1;
		double clearest = (refused ? REFUSAL_ODDS : 1) * SIGNIFICANCE / Math.pow(this.size, 3);
		int burst = 0;
		for (int others = 1; others < this.size; others++) {
			combinations *= (double) (this.size - others) / others;
			double span = Math.max(others, last - this.numbers[this.size - 1 - others]);
			double chance = combinations * Math.pow(span / Math.max(1, last - this.since), others);
			if (chance < clearest) {
				clearest = chance;
				burst = others + 1;
			}
		}
		return burst;
	}

	/** Returns the number of the call with which a burst began. */
	long startOf(int burst) {
		return this.numbers[this.size - burst];
	}

	/** Returns the part of the calls before a burst that failed. */
	double rateBefore(int burst) {
		return (double) (this.size - burst) / Math.max(1, startOf(burst) - this.since);
	}

}
