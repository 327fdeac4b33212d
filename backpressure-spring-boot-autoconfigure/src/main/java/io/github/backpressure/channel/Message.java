package io.github.backpressure.channel;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.Outcome;
import io.github.backpressure.internal.engine.RunResult;
import org.jspecify.annotations.Nullable;

/**
 * An item that has asked for a slot: its entry in the engine, and its sender's receipt.
 * The future that it inherits is never handed out, so only the channel can end it.
 */
final class Message<T, R extends @Nullable Object> extends Payload<T, R> implements Receipt<T, R> {

	private final @Nullable Object key;

	private final @Nullable Object identity;

	/** The latest attempt. Racy only for an abort, which may report the one before. */
	private @Nullable DefaultDelivery<T, R> run;

	/** While set, a duplicate may point at this message, but must not end it. */
	private volatile boolean unplaced;

	/** Confined to the thread that ends the message. */
	private boolean reported;

	/** Set if, with a slot in hand, it turned out to be a duplicate or was merged. */
	@Nullable Ending<T, R> diversion;

	/** Written before any other thread can find the message. */
	@Nullable KeyQueue<T, R> keyQueue;

	@Nullable Message<T, R> previous;

	@Nullable Message<T, R> next;

	Message(ChannelContext<T, R> context, T item, long revision, @Nullable Object key, @Nullable Object identity) {
		super(context, item, revision);
		this.key = key;
		this.identity = identity;
	}

	/** Returns whether a newer revision is known, in a channel where that matters. */
	boolean isOvertaken() {
		KeyQueue<T, R> keyQueue = this.keyQueue;
		return this.context.policy.isLatestState() && (this.sentRevision < this.context.revisions.newest()
				|| (keyQueue != null && this.sentRevision < keyQueue.newestRevision()));
	}

	/**
	 * Returns whether its result may yet be delivered, as far as is known without asking.
	 */
	boolean isWanted() {
		DefaultDelivery<T, R> run = this.run;
		return !isSettled() && !isOvertaken() && (run == null || !run.isKnownStale());
	}

	boolean hasEnded() {
		return isSettled();
	}

	@Override
	protected void onAdmitted() {
		if (this.identity == null) {
			takePlace();
			return;
		}
		this.unplaced = true;
		try {
			Message<T, R> holder = this.context.identities.claim(this.identity, this);
			if (holder != this) {
				divert(new Ending.Duplicate<>(holder));
				return;
			}
			takePlace();
			this.unplaced = false;
		}
		catch (Throwable ex) {
			releaseIdentity();
			throw ex;
		}
	}

	private void takePlace() {
		if (this.key == null) {
			enqueue();
			return;
		}
		for (Message<T, R> open; (open = this.context.keyQueues.join(this.key, this)) != null;) {
			if (open.absorb(this.sent)) {
				divert(new Ending.Coalesced<>(open));
				return;
			}
		}
	}

	private void divert(Ending<T, R> ending) {
		this.diversion = ending;
		giveUp(ending.countedAs());
	}

	void lineUp() {
		enqueue();
	}

	void standAside() {
		setAside();
	}

	void takeTurn() {
		rejoin();
	}

	void discardAsStale() {
		withdraw(Outcome.STALE);
	}

	/** Begins an attempt, on the thread that has started the message. */
	DefaultDelivery<T, R> begin() {
		seal();
		DefaultDelivery<T, R> run = new DefaultDelivery<>(this, this.run);
		this.run = run;
		return run;
	}

	@Override
	protected void attempt() {
		DefaultDelivery<T, R> run = begin();
		if (run.start()) {
			run.handle(Objects.requireNonNull(this.context.handler));
		}
	}

	@Override
	protected RunResult runResult() {
		return (this.run != null) ? this.run.judge() : RunResult.FAILED;
	}

	/** A newer revision that came during the verdict could not discard the message. */
	@Override
	protected void onWaitingAgain() {
		if (isOvertaken()) {
			discardAsStale();
		}
	}

	@Override
	protected void afterLastRun() {
		if (this.run != null) {
			this.run.endApplying();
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
			this.context.reporter.report(completion);
			if (this.keyQueue != null) {
				this.context.keyQueues.leave(this.keyQueue, this);
			}
		}
		super.end(outcome, completion, null);
	}

	private Completion<T, R> completionFor(Outcome outcome) {
		DefaultDelivery<T, R> run = this.run;
		boolean judged = run != null && (outcome == Outcome.COMPLETED || outcome == Outcome.FAILED);
		long endedAt = (run != null && judged) ? run.endedAt() : this.context.engine.nanoTime();
		long ran = (run != null) ? run.totalNanos(endedAt) : 0;
		return new Completion<>(id(), item(), revision(), (run != null) ? run.number() : 0,
				Math.max(0, endedAt - offeredAt() - ran), ran,
				(run != null && judged) ? run.ending() : new Ending.Discarded<>(outcome));
	}

	private void releaseIdentity() {
		if (this.identity != null) {
			this.context.identities.release(this.identity, this);
		}
	}

	@Override
	public long id() {
		return number();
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
		return sealIfAlone() && !this.unplaced && withdraw(Outcome.CANCELLED);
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
