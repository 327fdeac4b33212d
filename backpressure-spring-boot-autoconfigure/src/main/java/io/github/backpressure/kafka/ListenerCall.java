package io.github.backpressure.kafka;

import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

import io.github.backpressure.Refusal;
import org.jspecify.annotations.Nullable;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.support.Acknowledgment;

/**
 * One call of the listener for a record. It travels through Spring for Apache Kafka as
 * the record's acknowledgment, and ignores being acknowledged, because the adapter also
 * acknowledges a future that has failed.
 */
final class ListenerCall implements Acknowledgment {

	private final PendingRecord pending;

	private final Queue<Result> results;

	/** Used by the consumer's thread only. */
	private boolean taken;

	ListenerCall(PendingRecord pending, Queue<Result> results) {
		this.pending = pending;
		this.results = results;
	}

	/**
	 * Ends when the work does.
	 * @return a future for the adapter, which gets a reply to send but never a failure
	 */
	@SuppressWarnings("FutureReturnValueIgnored") // The result carries the failure.
	CompletableFuture<@Nullable Object> follow(CompletableFuture<?> work) {
		this.taken = true;
		CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();
		ChannelResults.whenDone(work).whenComplete((value, failure) -> {
			reply.complete(value);
			this.results
				.add(new Result(this.pending, (failure instanceof CompletionException && failure.getCause() != null)
						? failure.getCause() : failure));
		});
		return reply;
	}

	/** Ends now, unless it has ended or follows a future. */
	void end(@Nullable Throwable failure) {
		if (!this.taken) {
			this.taken = true;
			this.results.add(new Result(this.pending, failure));
		}
	}

	@Override
	public void acknowledge() {
	}

	@Override
	public boolean isOutOfOrderCommit() {
		return true;
	}

	record Result(PendingRecord pending, @Nullable Throwable failure) {

		/**
		 * Returns whether the work was turned away or called off, through no fault of its
		 * own.
		 */
		boolean isUnfinished() {
			return this.failure != null && (Refusal.find(this.failure).isPresent()
					|| NestedExceptionUtils.getMostSpecificCause(this.failure) instanceof CancellationException);
		}

	}

}
