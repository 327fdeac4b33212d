package io.github.backpressure.channel;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

/** One attempt at a message. Confined to its thread, but for {@link #isCancelled()}. */
final class DefaultDelivery<T, R extends @Nullable Object> implements Delivery<T, R> {

	private final Payload<T, R> message;

	private int number;

	/** The time that the attempts so far took, this one too once it has stopped. */
	private long totalNanos;

	/** The nano time at which the handler was called or, afterwards, returned. */
	private long lastTransitionAt;

	private boolean running;

	private boolean marked;

	private @Nullable R result;

	private @Nullable Throwable error;

	/** Whether the error is a staleness rule's, which another attempt would not cure. */
	private boolean ruleFailed;

	private volatile boolean stale;

	DefaultDelivery(Payload<T, R> message, @Nullable DefaultDelivery<T, R> before) {
		this.message = message;
		if (before != null) {
			this.number = before.number;
			this.totalNanos = before.totalNanos;
		}
	}

	/** Returns whether the message is to be handled; if so, {@link #stop} must follow. */
	boolean start() {
		this.running = isFresh() && !this.message.isSettled();
		this.number += this.running ? 1 : 0;
		this.lastTransitionAt = this.message.nanoTime();
		return this.running;
	}

	void handle(Handler<T, R> handler) {
		try {
			this.result = handler.handle(item(), this);
			stop(null);
		}
		catch (Throwable ex) {
			stop(ex);
		}
	}

	/** Notes that the handler has returned, or has thrown the given failure. */
	void stop(@Nullable Throwable failure) {
		if (failure != null && !this.marked) {
			this.error = failure;
		}
		long now = this.message.nanoTime();
		this.totalNanos = totalNanos(now);
		this.lastTransitionAt = now;
		this.running = false;
	}

	/** Asks the staleness rules; false if the item is stale, or a rule has thrown. */
	boolean isFresh() {
		try {
			return !this.ruleFailed && !isStale();
		}
		catch (Throwable ex) {
			if (this.error != null && !this.error.equals(ex)) {
				ex.addSuppressed(this.error);
			}
			this.error = ex;
			this.ruleFailed = true;
			return false;
		}
	}

	private boolean isStale() {
		if (!this.stale && this.message.isStale()) {
			this.stale = true;
		}
		return this.stale;
	}

	boolean hasRuleFailed() {
		return this.ruleFailed;
	}

	@Nullable Throwable error() {
		return this.error;
	}

	boolean isKnownStale() {
		return this.stale;
	}

	long endedAt() {
		return this.lastTransitionAt;
	}

	long totalNanos(long now) {
		return this.totalNanos + (this.running ? now - this.lastTransitionAt : 0);
	}

	Ending<T, R> ending() {
		return (this.error != null) ? new Ending.Failed<>(this.error) : new Ending.Processed<>(this.result);
	}

	@Override
	public int number() {
		return this.number;
	}

	@Override
	public boolean isCancelled() {
		return this.message.isSettled() || isStale();
	}

	@Override
	public T item() {
		return this.message.item();
	}

	@Override
	public void succeed(R result) {
		mark();
		this.result = result;
	}

	@Override
	public void fail(Throwable error) {
		Objects.requireNonNull(error, "error");
		mark();
		this.error = error;
	}

	private void mark() {
		if (this.marked || !this.running) {
			throw new IllegalStateException("A delivery can be marked once, before its batch's handler ends");
		}
		this.marked = true;
	}

}
