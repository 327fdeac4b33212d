package io.github.backpressure.channel;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a send, with what belongs to it.
 *
 * @param <T> the type of the item
 * @param <R> the type of the result
 */
public sealed interface Ending<T, R extends @Nullable Object> {

	/** Returns the outcome under which this is counted. */
	Outcome countedAs();

	/** The handler returned, and its result is to be applied. */
	record Processed<T, R extends @Nullable Object>(@Nullable R result) implements Ending<T, R> {

		@Override
		public Outcome countedAs() {
			return Outcome.COMPLETED;
		}

	}

	/** The last attempt threw, or a staleness rule did. */
	record Failed<T, R extends @Nullable Object>(Throwable error) implements Ending<T, R> {

		@Override
		public Outcome countedAs() {
			return Outcome.FAILED;
		}

	}

	/** It was merged into another item, whose completion tells the rest. */
	record Coalesced<T, R extends @Nullable Object>(Receipt<T, R> into) implements Ending<T, R> {

		@Override
		public Outcome countedAs() {
			return Outcome.COALESCED;
		}

	}

	/** An item with the same identity was in the channel, and stands for this one. */
	record Duplicate<T, R extends @Nullable Object>(Receipt<T, R> original) implements Ending<T, R> {

		@Override
		public Outcome countedAs() {
			return Outcome.DUPLICATE;
		}

	}

	/** It was refused to its sender. */
	record Rejected<T, R extends @Nullable Object>(RefusalReason reason) implements Ending<T, R> {

		@Override
		public Outcome countedAs() {
			return Outcome.REJECTED;
		}

	}

	/**
	 * It was given up without a result.
	 *
	 * @param <T> the type of the item
	 * @param <R> the type of the result
	 * @param countedAs stale, cancelled, dropped, expired, aborted or timed out
	 */
	record Discarded<T, R extends @Nullable Object>(Outcome countedAs) implements Ending<T, R> {
	}

}
