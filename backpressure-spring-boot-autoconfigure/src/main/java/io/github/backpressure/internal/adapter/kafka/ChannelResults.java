package io.github.backpressure.internal.adapter.kafka;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

import io.github.backpressure.Outcome;
import io.github.backpressure.channel.Completion;
import io.github.backpressure.channel.Ending;

/**
 * Reads a channel's {@link Completion}, whose future ends normally whatever became of the
 * item, as an executor's future would have ended.
 */
final class ChannelResults {

	private ChannelResults() {
	}

	/** Returns a future of the same value, which succeeds only once the work is done. */
	static CompletableFuture<?> whenDone(CompletableFuture<?> future) {
		return future.thenCompose((value) -> (value instanceof Completion<?, ?> completion)
				? whenDone(completion.outcome()).thenApply((done) -> (Object) value)
				: CompletableFuture.<Object>completedFuture(value));
	}

	private static CompletableFuture<?> whenDone(Ending<?, ?> ending) {
		if (ending instanceof Ending.Coalesced<?, ?> merged) {
			return whenDone(merged.into().completion());
		}
		if (ending instanceof Ending.Duplicate<?, ?> duplicate) {
			// Nobody has cancelled this copy, as when a rebalance withdraws the original.
			return duplicate.original()
				.completion()
				.thenCompose((original) -> (original.outcome().countedAs() == Outcome.CANCELLED)
						? CompletableFuture.failedFuture(new ItemRefusedException())
						: whenDone(original.outcome()).thenApply((done) -> ending));
		}
		if (ending instanceof Ending.Failed<?, ?> failed) {
			return CompletableFuture.failedFuture(failed.error());
		}
		return switch (ending.countedAs()) {
			// A stale item needs no run: the application's own rule has said so.
			case COMPLETED, STALE -> CompletableFuture.completedFuture(ending);
			case CANCELLED -> CompletableFuture.failedFuture(new CancellationException("The item was cancelled"));
			case TIMED_OUT ->
				CompletableFuture.failedFuture(new TimeoutException("The item ran past its channel's 'timeout'"));
			default -> CompletableFuture.failedFuture(new ItemRefusedException());
		};
	}

	/** The channel has rejected, dropped, expired or aborted the item. */
	static final class ItemRefusedException extends RuntimeException {

		private static final long serialVersionUID = 1L;

	}

}
