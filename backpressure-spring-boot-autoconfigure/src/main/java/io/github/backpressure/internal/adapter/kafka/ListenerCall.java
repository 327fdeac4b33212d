package io.github.backpressure.internal.adapter.kafka;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.channel.Receipt;
import io.github.backpressure.internal.engine.Submissions;
import org.jspecify.annotations.Nullable;

import org.springframework.kafka.support.Acknowledgment;
import org.springframework.util.ReflectionUtils;

/**
 * One call of the listener for a record. It reaches the {@link TiedHandlerMethod} as the
 * record's acknowledgment, and ignores being acknowledged, since the work's end decides.
 */
final class ListenerCall implements Acknowledgment {

	private final PendingRecord record;

	private final Submissions submissions;

	private @Nullable CompletableFuture<?> returned;

	private @Nullable CompletableFuture<?> work;

	ListenerCall(PendingRecord record, String queue) {
		this.record = record;
		this.submissions = new Submissions(queue);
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
	 * Calls the listener, and follows both its future and the items that it sends.
	 * @return a future for Spring's adapter, which gets a reply to send but no failure,
	 * or null if the listener has skipped the record
	 */
	@SuppressWarnings("FutureReturnValueIgnored") // The work carries the failure.
	@Nullable CompletableFuture<@Nullable Object> follow(Callable<@Nullable CompletableFuture<?>> listener) throws Exception {
		CompletableFuture<?> future = this.submissions.<@Nullable CompletableFuture<?>>during(listener);
		if (future == null) {
			return null;
		}
		this.returned = future;
		CompletableFuture<?>[] items = this.submissions.handles()
			.stream()
			.filter(Receipt.class::isInstance)
			.map((receipt) -> ChannelResults.whenDone(((Receipt<?, ?>) receipt).completion()))
			.toArray(CompletableFuture<?>[]::new);
		CompletableFuture<@Nullable Object> reply = new CompletableFuture<>();
		// An item's fate counts first, as a derived future may hide it or trip over it.
		// The work ends after the reply is sent, so that no commit precedes the reply.
		this.work = future.handle((value, failure) -> items)
			.thenCompose(CompletableFuture::allOf)
			.thenCompose((done) -> ChannelResults.whenDone(future))
			.whenComplete((value, failure) -> reply.complete(value));
		return reply;
	}

	/** Calls off the work that has not started, and returns whether there was any. */
	boolean withdraw() {
		boolean any = false;
		List<Object> handles = this.submissions.handles();
		for (int i = handles.size() - 1; i >= 0; i--) {
			Object handle = handles.get(i);
			any |= (handle instanceof Receipt<?, ?> receipt) ? receipt.cancel() : Submissions.withdraw(handle);
		}
		return Submissions.withdraw(this.returned) || any;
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
