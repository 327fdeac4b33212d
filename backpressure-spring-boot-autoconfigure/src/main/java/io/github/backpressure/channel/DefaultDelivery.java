package io.github.backpressure.channel;

import java.util.Objects;

import io.github.backpressure.Freshness;
import io.github.backpressure.internal.engine.RunResult;
import org.jspecify.annotations.Nullable;

/** One attempt at a message. Confined to its thread, but for {@link #isCancelled()}. */
final class DefaultDelivery<T, R extends @Nullable Object> implements Delivery<T, R> {

	private final Message<T, R> message;

	private int number;

	/** The time that the attempts so far took, this one too once it has stopped. */
	private long totalNanos;

	/** When the handler was called, or once it has stopped, when it did. */
	private long time;

	private boolean running;

	private boolean marked;

	private @Nullable R result;

	private @Nullable Throwable error;

	/** Whether the error is a staleness rule's, which another attempt would not cure. */
	private boolean ruleFailed;

	private boolean applying;

	private volatile boolean stale;

	DefaultDelivery(Message<T, R> message, @Nullable DefaultDelivery<T, R> before) {
		this.message = message;
		if (before != null) {
			this.number = before.number;
			this.totalNanos = before.totalNanos;
		}
	}

	/** Returns whether the message is to be handled; if so, {@link #stop} must follow. */
	boolean start() {
		this.running = isFresh() && !this.message.hasEnded();
		this.number += this.running ? 1 : 0;
		this.time = this.message.context.engine.nanoTime();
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
		long now = this.message.context.engine.nanoTime();
		this.totalNanos = totalNanos(now);
		this.time = now;
		this.running = false;
	}

	RunResult judge() {
		ChannelContext<T, R> context = this.message.context;
		if (this.ruleFailed || !isFresh()) {
			return this.ruleFailed ? RunResult.FAILED : RunResult.STALE;
		}
		if (this.error != null) {
			return decideOnRetry(context, this.error);
		}
		if (context.policy.isLatestState() && this.message.keyQueue == null) {
			// A key's queue keeps its results in order; without keys, this must.
			this.applying = context.revisions.beginApplying(this.message.revision());
			return this.applying ? RunResult.COMPLETED : RunResult.STALE;
		}
		return RunResult.COMPLETED;
	}

	private RunResult decideOnRetry(ChannelContext<T, R> context, Throwable error) {
		RetryPolicy<? super T> policy = context.policy.retry();
		try {
			RunResult runResult = (policy != null) ? policy.decide(item(), error, this.number).runResult
					: RunResult.FAILED;
			if (runResult.outcome() == null) {
				context.reporter.countRetry();
			}
			return runResult;
		}
		catch (Throwable ex) {
			if (!ex.equals(error)) {
				error.addSuppressed(ex);
			}
			return RunResult.FAILED;
		}
	}

	void endApplying() {
		if (this.applying) {
			this.applying = false;
			this.message.context.revisions.endApplying();
		}
	}

	private boolean isFresh() {
		try {
			return !isStale();
		}
		catch (Throwable ex) {
			this.error = ex;
			this.ruleFailed = true;
			return false;
		}
	}

	private boolean isStale() {
		Policy<T> policy = this.message.context.policy;
		if (policy.freshness() != Freshness.KEEP_ALL && !this.stale && (this.message.isOvertaken()
				|| (policy.staleWhen() != null && policy.staleWhen().test(item())) || isSuperseded(policy))) {
			this.stale = true;
		}
		return this.stale;
	}

	private boolean isSuperseded(Policy<T> policy) {
		KeyQueue<T, R> keyQueue = this.message.keyQueue;
		Message<T, R> newest = (keyQueue != null) ? keyQueue.last() : null;
		return policy.supersedes() != null && newest != null && newest != this.message && newest.isWanted()
				&& policy.supersedes().test(item(), newest.item());
	}

	boolean isKnownStale() {
		return this.stale;
	}

	long endedAt() {
		return this.time;
	}

	long totalNanos(long now) {
		return this.totalNanos + (this.running ? now - this.time : 0);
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
		return this.message.hasEnded() || isStale();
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
