package io.github.backpressure.internal.kafka;

import java.util.concurrent.CompletableFuture;

import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.ReflectionUtils;

/**
 * One call of the listener for a record. It reaches the {@link TiedHandlerMethod} as the
 * record's acknowledgment, and ignores being acknowledged, since the work's end decides.
 */
final class ListenerCall implements Acknowledgment {

	private final PendingRecord record;

	private @Nullable CompletableFuture<?> work;

	ListenerCall(PendingRecord record) {
		this.record = record;
	}

	/** Returns whether the record has passed the filter in an earlier call. */
	boolean isAccepted() {
		return this.record.accepted() != null;
	}

	/** Throws what the record's work has failed with, if it has. */
	void raiseFailure() throws Exception {
		Throwable failure = this.record.failure();
		if (failure != null) {
			ReflectionUtils.rethrowException(failure);
		}
	}

	/**
	 * Takes the future that the listener has returned.
	 * @return a future for Spring's adapter, which gets a reply to send but no failure
	 */
	@SuppressWarnings("FutureReturnValueIgnored") // The work carries the failure.
	CompletableFuture<@Nullable Object> follow(CompletableFuture<?> future) {
		CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();
		// The work ends after the reply is sent, so that no commit precedes the reply.
		this.work = ChannelResults.whenDone(future).whenComplete((value, failure) -> reply.complete(value));
		return reply;
	}

	/** Returns the work that the call has started, if any. */
	@Nullable CompletableFuture<?> work() {
		return this.work;
	}

	@Override
	public void acknowledge() {
	}

	@Override
	public boolean isOutOfOrderCommit() {
		return true;
	}

}
