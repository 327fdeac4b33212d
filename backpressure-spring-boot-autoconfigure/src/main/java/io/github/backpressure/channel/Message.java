package io.github.backpressure.channel;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.Freshness;
import io.github.backpressure.Outcome;
import io.github.backpressure.internal.engine.ChannelEntries;
import io.github.backpressure.internal.engine.RunResult;
import org.jspecify.annotations.Nullable;

/**
 * An item that has asked for a slot: its entry in the engine, and its sender's receipt.
 * The future that it inherits is never handed out, so only the channel can end it.
 */
final class Message<T, R extends @Nullable Object> extends KeyQueue.Node<T, R> {

	private final ChannelContext<T, R> context;

	private final @Nullable Object key;

	private final @Nullable Object identity;

	/** The latest attempt. Racy only for an abort, which may report the one before. */
	private @Nullable DefaultDelivery<T, R> delivery;

	/** Set until it is queued: a duplicate may point at it, but must not cancel it. */
	private volatile boolean joining;

	/** Confined to the thread that ends the message. */
	private boolean reported;

	/** After a timeout: whether the report is made, or else the handler has returned. */
	@GuardedBy("this")
	private boolean halfEnded;

	/** Whether newer results wait for this one. Confined to the attempt's thread. */
	private boolean applying;

	/** Set if it turned out to be a duplicate, or was merged, after it got a slot. */
	@Nullable Ending<T, R> earlyEnding;

	Message(ChannelContext<T, R> context, T item, long revision, @Nullable Object key, @Nullable Object identity) {
		super(context.engine(), item, revision);
		this.context = context;
		this.key = key;
		this.identity = identity;
	}

	private ChannelEntries entries() {
		return this.context.engine().entries();
	}

	/** Returns whether a newer revision is known, in a channel where that matters. */
	private boolean isOvertaken() {
		KeyQueue<T, R> keyQueue = this.keyQueue;
		return this.context.policy().isLatestState() && (this.sentRevision < this.context.revisions().newest()
				|| (keyQueue != null && this.sentRevision < keyQueue.newestRevision()));
	}

	@Override
	Policy<T> policy() {
		return this.context.policy();
	}

	@Override
	boolean isWanted() {
		DefaultDelivery<T, R> delivery = this.delivery;
		return !isSettled() && !isOvertaken() && (delivery == null || !delivery.isKnownStale());
	}

	@Override
	boolean isStale() {
		Policy<T> policy = this.context.policy();
		return policy.freshness() != Freshness.KEEP_ALL && (isOvertaken() || policy.rejects(item()) || isSuperseded());
	}

	private boolean isSuperseded() {
		BiPredicate<? super T, ? super T> rule = this.context.policy().supersedes();
		Payload<T, R> newest = (this.keyQueue != null) ? this.keyQueue.last() : null;
		return rule != null && newest != null && newest != this && newest.isWanted()
				&& rule.test(item(), newest.item());
	}

	@Override
	long nanoTime() {
		return this.context.engine().nanoTime();
	}

	@Override
	protected void onAdmitted() {
		if (this.identity == null) {
			joinQueue();
			return;
		}
		this.joining = true;
		try {
			Payload<T, R> holder = this.context.identities().claim(this.identity, this);
			if (holder != this) {
				endEarly(new Ending.Duplicate<>(holder));
				return;
			}
			joinQueue();
			this.joining = false;
		}
		catch (Throwable ex) {
			releaseIdentity();
			throw ex;
		}
	}

	private void joinQueue() {
		if (this.key == null) {
			entries().enqueue(this);
			return;
		}
		for (Payload<T, R> open; (open = this.context.keyQueues().join(this.key, this)) != null;) {
			if (open.merge(this.sent)) {
				endEarly(new Ending.Coalesced<>(open));
				return;
			}
		}
	}

	private void endEarly(Ending<T, R> ending) {
		this.earlyEnding = ending;
		entries().giveUp(this, ending.countedAs());
	}

	/** Begins an attempt, on the thread that has started the message. */
	DefaultDelivery<T, R> begin() {
		seal();
		DefaultDelivery<T, R> delivery = new DefaultDelivery<>(this, this.delivery);
		this.delivery = delivery;
		return delivery;
	}

	@Override
	protected void attempt() {
		DefaultDelivery<T, R> delivery = begin();
		if (delivery.start()) {
			delivery.handle(Objects.requireNonNull(this.context.handler()));
		}
	}

	@Override
	protected RunResult runResult() {
		DefaultDelivery<T, R> delivery = this.delivery;
		if (delivery == null) {
			return RunResult.FAILED;
		}
		if (!delivery.isFresh()) {
			return delivery.hasRuleFailed() ? RunResult.FAILED : RunResult.STALE;
		}
		Throwable error = delivery.error();
		if (error != null) {
			RunResult result = this.context.policy().afterFailure(item(), error, delivery.number());
			if (result.outcome() == null) {
				this.context.reporter().countRetry();
			}
			return result;
		}
		if (this.context.policy().isLatestState() && this.keyQueue == null) {
			// Without a key's queue, nothing else keeps the results in order.
			this.applying = this.context.revisions().beginApplying(revision());
			return this.applying ? RunResult.COMPLETED : RunResult.STALE;
		}
		return RunResult.COMPLETED;
	}

	@Override
	protected void waitAgain(RunResult result) {
		entries().waitAgain(this, result);
	}

	/** A newer revision that came while the attempt was judged could not discard it. */
	@Override
	protected void onWaitingAgain() {
		if (isOvertaken()) {
			entries().withdraw(this, Outcome.STALE);
		}
	}

	@Override
	protected void afterLastRun() {
		if (this.applying) {
			this.applying = false;
			this.context.revisions().endApplying();
		}
		if (hasTimedOut()) {
			leaveKeyQueue();
		}
	}

	@Override
	protected void end(Outcome outcome, @Nullable Completion<T, R> value, @Nullable Throwable failure) {
		seal();
		Completion<T, R> completion = completionFor(outcome);
		// Before anyone hears of the end, so that they can send the identity again.
		releaseIdentity();
		// The engine calls again after an OutOfMemoryError.
		if (!this.reported) {
			this.reported = true;
			noteFailure((outcome == Outcome.FAILED && this.delivery != null) ? this.delivery.error() : null);
			this.context.reporter().report(completion);
			leaveKeyQueue();
		}
		super.end(outcome, completion, null);
	}

	/** After a timeout the key's next item waits for both the report and the handler. */
	private void leaveKeyQueue() {
		if (this.keyQueue != null && (!hasTimedOut() || isSecondHalf())) {
			this.context.keyQueues().leave(this.keyQueue, this);
		}
	}

	private synchronized boolean isSecondHalf() {
		boolean second = this.halfEnded;
		this.halfEnded = true;
		return second;
	}

	private Completion<T, R> completionFor(Outcome outcome) {
		DefaultDelivery<T, R> delivery = this.delivery;
		boolean judged = delivery != null && (outcome == Outcome.COMPLETED || outcome == Outcome.FAILED);
		long endedAt = (delivery != null && judged) ? delivery.endedAt() : nanoTime();
		long ran = (delivery != null) ? delivery.totalNanos(endedAt) : 0;
		return new Completion<>(id(), item(), revision(), (delivery != null) ? delivery.number() : 0,
				Math.max(0, endedAt - offeredAt() - ran), ran,
				(delivery != null && judged) ? delivery.ending() : new Ending.Discarded<>(outcome));
	}

	private void releaseIdentity() {
		if (this.identity != null) {
			this.context.identities().release(this.identity, this);
		}
	}

	@Override
	public SendStatus status() {
		return SendStatus.QUEUED;
	}

	@Override
	public CompletableFuture<Completion<T, R>> completion() {
		return copy();
	}

	@Override
	public boolean cancel() {
		return sealIfAlone() && !this.joining && entries().withdraw(this, Outcome.CANCELLED);
	}

	@Override
	public Receipt<T, R> orThrow() {
		return this;
	}

	@Override
	public String toString() {
		return "Receipt " + id() + " (" + status().label() + ")";
	}

}
