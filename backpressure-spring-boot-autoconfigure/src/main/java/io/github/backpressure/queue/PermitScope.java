package io.github.backpressure.queue;

import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer's permit is for: one item, which is measured, or a run of items so
 * tiny that judging each would cost more than the item. A run holds its permit
 * throughout, so the gate counts the consumer as busy whatever an item turns out to be.
 * Confined to the consumer's thread.
 */
final class PermitScope {

	/**
	 * With the measured item between two runs the period is prime, so that no rhythm of
	 * kinds hides one of them from measurement.
	 */
	private static final int RUN_LENGTH = 1020;

	private boolean open;

	private boolean measured;

	private int left;

	private int epoch;

	/** The profile last found tiny in this run, which saves asking again. */
	@Nullable TaskProfile tiny;

	/** Begins a turn: a run, if the item is tiny and the last one was measured. */
	void begin(boolean tiny, int epoch) {
		boolean run = tiny && this.measured;
		this.open = true;
		this.measured = !run;
		this.left = run ? RUN_LENGTH - 1 : 0;
		this.epoch = epoch;
		this.tiny = null;
	}

	/** Returns whether the permit covers one more tiny item. */
	boolean isRunning(int epoch) {
		return this.left > 0 && this.epoch == epoch;
	}

	void count() {
		this.left--;
	}

	boolean isMeasured() {
		return this.measured;
	}

	/** Notes that the item says nothing about its kind. */
	void spoil() {
		this.measured = false;
	}

	/** Ends the turn, and returns whether there was one. */
	boolean end() {
		boolean open = this.open;
		this.open = false;
		this.left = 0;
		return open;
	}

}
