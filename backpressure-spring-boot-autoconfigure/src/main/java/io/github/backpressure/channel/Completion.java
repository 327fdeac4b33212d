package io.github.backpressure.channel;

import java.time.Duration;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * How one send ended.
 *
 * @param <T> the type of the item
 * @param <R> the type of the result
 * @param id the id of its receipt
 * @param item the item, with all that was merged into it
 * @param revision the revision of that item, or zero if items carry none
 * @param attempts how many times it was given to a handler
 * @param waitedNanos the time that it spent in the channel outside a handler
 * @param ranNanos the time that its attempts took together
 * @param outcome what became of it
 */
public record Completion<T, R extends @Nullable Object>(long id, T item, long revision, int attempts, long waitedNanos,
		long ranNanos, Ending<T, R> outcome) {

	/** Returns the time that it spent in the channel outside a handler. */
	public Duration waited() {
		return Duration.ofNanos(this.waitedNanos);
	}

	/** Returns the time that its attempts took together. */
	public Duration ran() {
		return Duration.ofNanos(this.ranNanos);
	}

	/** Returns the result, if the item was processed and its handler returned one. */
	public Optional<R> result() {
		return (this.outcome instanceof Ending.Processed<T, R> processed) ? Optional.ofNullable(processed.result())
				: Optional.empty();
	}

}
