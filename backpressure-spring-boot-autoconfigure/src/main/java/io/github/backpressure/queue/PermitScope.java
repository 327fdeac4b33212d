package io.github.backpressure.queue;

import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer's permit is for: one item, which is measured, or a batch of items so
 * tiny that judging each would cost more than the item. A batch holds its permit
 * throughout, so the gate counts the consumer as busy whatever an item turns out to be.
 * Confined to the consumer's thread.
 */
final class PermitScope {

	/**
	 * Items in a batch. With the measured item between batches the period is 1021, a
	 * prime, so no repeating pattern of kinds hides one of them from measurement.
	 */
	private static final int BATCH_SIZE = 1020;

	private boolean open;

	private boolean measured;

	private int left;

	private int epoch;

	/** The profile last found tiny in this batch, which saves asking again. */
	@Nullable TaskProfile tiny;

	/** Begins a scope: a batch, if the item is tiny and the last one was measured. */
	void begin(boolean tiny, int epoch) {
		boolean batch = tiny && this.measured;
		this.open = true;
		this.measured = !batch;
		this.left = batch ? BATCH_SIZE - 1 : 0;
		this.epoch = epoch;
		this.tiny = null;
	}

	/** Returns whether the permit covers one more tiny item. */
	boolean isInBatch(int epoch) {
		return this.left > 0 && this.epoch == epoch;
	}

	void count() {
		this.left--;
	}

	boolean isMeasured() {
		return this.measured;
	}

	/** Keeps the gate from learning the item's cost. */
	void discardMeasurement() {
		this.measured = false;
	}

	/** Ends the scope, and returns whether it was open. */
	boolean end() {
		boolean open = this.open;
		this.open = false;
		this.left = 0;
		return open;
	}

}
