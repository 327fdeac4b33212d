package io.github.backpressure.channel;

import java.util.concurrent.CompletableFuture;

import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/** The receipt of a send that ended at once, and holds no slot. */
record EndedReceipt<T, R extends @Nullable Object>(SendStatus status, Completion<T, R> ended,
		Dispatcher engine) implements Receipt<T, R> {

	@Override
	public long id() {
		return this.ended.id();
	}

	@Override
	public CompletableFuture<Completion<T, R>> completion() {
		return CompletableFuture.completedFuture(this.ended);
	}

	@Override
	public boolean cancel() {
		return false;
	}

	@Override
	public Receipt<T, R> orThrow() {
		if (this.status.isRefused()) {
			throw this.engine.host()
				.exceptionFor((this.ended.outcome() instanceof Ending.Rejected<T, R> rejected) ? rejected.reason()
						: RefusalReason.DROPPED);
		}
		return this;
	}

	@Override
	public String toString() {
		return "Receipt " + id() + " (" + this.status.label() + ")";
	}

}
