package io.github.backpressure.channel;

import java.util.Objects;

import io.github.backpressure.Freshness;
import io.github.backpressure.dispatch.Verdict;
import org.jspecify.annotations.Nullable;

/** One attempt at a letter. Confined to its thread, but for {@link #isCancelled()}. */
final class Run<T, R extends @Nullable Object> implements Delivery<T, R> {

	private final Letter<T, R> letter;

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

	Run(Letter<T, R> letter, @Nullable Run<T, R> before) {
		this.letter = letter;
		if (before != null) {
			this.number = before.number;
			this.totalNanos = before.totalNanos;
		}
	}

	/** Returns whether the letter is to be handled; if so, {@link #stop} must follow. */
	boolean start() {
		this.running = isFresh() && !this.letter.hasEnded();
		this.number += this.running ? 1 : 0;
		this.time = this.letter.route.engine.nanoTime();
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
		long now = this.letter.route.engine.nanoTime();
		this.totalNanos = totalNanos(now);
		this.time = now;
		this.running = false;
	}

	Verdict judge() {
		Route<T, R> route = this.letter.route;
		if (this.ruleFailed || !isFresh()) {
			return this.ruleFailed ? Verdict.FAILED : Verdict.STALE;
		}
		if (this.error != null) {
			return decideOnRetry(route, this.error);
		}
		if (route.policy.isLatestState() && this.letter.line == null) {
			// A key's line keeps its results in order; without keys, this must.
			this.applying = route.revisions.beginApplying(this.letter.revision());
			return this.applying ? Verdict.COMPLETED : Verdict.STALE;
		}
		return Verdict.COMPLETED;
	}

	private Verdict decideOnRetry(Route<T, R> route, Throwable error) {
		RetryPolicy<? super T> policy = route.policy.retry();
		try {
			Verdict verdict = (policy != null) ? policy.decide(item(), error, this.number).verdict : Verdict.FAILED;
			if (verdict.outcome() == null) {
				route.reporter.countRetry();
			}
			return verdict;
		}
		catch (Throwable ex) {
			if (!ex.equals(error)) {
				error.addSuppressed(ex);
			}
			return Verdict.FAILED;
		}
	}

	void endApplying() {
		if (this.applying) {
			this.applying = false;
			this.letter.route.revisions.endApplying();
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
		Policy<T> policy = this.letter.route.policy;
		if (policy.freshness() != Freshness.KEEP_ALL && !this.stale && (this.letter.isOvertaken()
				|| (policy.staleWhen() != null && policy.staleWhen().test(item())) || isSuperseded(policy))) {
			this.stale = true;
		}
		return this.stale;
	}

	private boolean isSuperseded(Policy<T> policy) {
		Line<T, R> line = this.letter.line;
		Letter<T, R> newest = (line != null) ? line.last() : null;
		return policy.supersedes() != null && newest != null && newest != this.letter && newest.isWanted()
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
		return this.letter.hasEnded() || isStale();
	}

	@Override
	public T item() {
		return this.letter.item();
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
