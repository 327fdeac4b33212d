package io.github.backpressure.channel;

import java.util.List;
import java.util.Objects;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.dispatch.JointShutdown;
import io.github.backpressure.internal.engine.Dispatcher;
import io.github.backpressure.internal.engine.Submissions;
import org.jspecify.annotations.Nullable;

/** The sender's side of a channel. */
class DefaultChannel<T, R extends @Nullable Object> implements Channel<T, R> {

	/*
	 * A send first looks for a way to end without a slot. It enters the tables of keys
	 * and identities only with a slot in hand, so nothing points at an item that is then
	 * refused; if another sender has got there meanwhile, it gives the slot back.
	 */

	final ChannelContext<T, R> context;

	private final Policy<T> policy;

	private final Dispatcher engine;

	DefaultChannel(ChannelContext<T, R> context) {
		this.context = context;
		this.policy = context.policy();
		this.engine = context.engine();
	}

	@Override
	public Receipt<T, R> send(T item) {
		return Submissions.note(this.engine.name(), send(item, true));
	}

	@Override
	public Receipt<T, R> trySend(T item) {
		return Submissions.note(this.engine.name(), send(item, false));
	}

	private Receipt<T, R> send(T item, boolean mayWait) {
		Objects.requireNonNull(item, "item");
		Object key = this.policy.keyOf(item);
		Object identity = this.policy.identityOf(item);
		long revision = this.policy.revisionOf(item);
		Ending<T, R> ending = this.engine.entries().isOpen() ? endWithoutSlot(item, key, identity, revision) : null;
		if (ending != null) {
			this.engine.entries().countSlotless(item, ending.countedAs());
			return end(this.engine.entries().nextNumber(), item, revision, ending);
		}
		Message<T, R> message = new Message<>(this.context, item, revision, key, identity);
		RefusalReason reason = this.engine.entries().offer(message, mayWait);
		if (reason != null) {
			return end(message.id(), item, revision, (reason == RefusalReason.DROPPED)
					? new Ending.Discarded<>(Outcome.DROPPED) : new Ending.Rejected<>(reason));
		}
		if (message.earlyEnding != null) {
			return end(message.id(), item, revision, message.earlyEnding);
		}
		if (key != null && this.policy.isLatestState()) {
			// The key's queue may have begun since the first look.
			overtake(message.keyQueue, revision);
		}
		return message;
	}

	private @Nullable Ending<T, R> endWithoutSlot(T item, @Nullable Object key, @Nullable Object identity,
			long revision) {
		if (this.policy.isLatestState() && !makeNewest(key, revision)) {
			return new Ending.Discarded<>(Outcome.STALE);
		}
		if (identity != null) {
			Payload<T, R> original = this.context.identities().find(identity);
			if (original != null && this.policy.rejects(original.item())) {
				this.context.identities().release(identity, original);
				this.engine.entries().withdraw(original, Outcome.STALE);
				return null;
			}
			return (original != null) ? new Ending.Duplicate<>(original) : null;
		}
		KeyQueue<T, R> keyQueue = (key != null && this.policy.merge() != null) ? this.context.keyQueues().find(key)
				: null;
		Payload<T, R> last = (keyQueue != null) ? keyQueue.last() : null;
		return (last != null && last.merge(item)) ? new Ending.Coalesced<>(last) : null;
	}

	/** Discards the messages of older revisions; false if a newer revision is known. */
	private boolean makeNewest(@Nullable Object key, long revision) {
		KeyQueue<T, R> keyQueue = (key != null) ? this.context.keyQueues().find(key) : null;
		if (revision < this.context.revisions().newest()
				|| (keyQueue != null && revision < keyQueue.newestRevision())) {
			return false;
		}
		if (key == null) {
			publish(revision);
		}
		overtake(keyQueue, revision);
		return true;
	}

	private void overtake(@Nullable KeyQueue<T, R> keyQueue, long revision) {
		if (keyQueue != null) {
			keyQueue.advance(revision).forEach((older) -> this.engine.entries().withdraw(older, Outcome.STALE));
		}
	}

	private Receipt<T, R> end(long id, T item, long revision, Ending<T, R> ending) {
		Completion<T, R> completion = new Completion<>(id, item, revision, 0, 0, 0, ending);
		this.context.reporter().report(completion);
		return new EndedReceipt<>(statusOf(ending), completion, this.engine);
	}

	private SendStatus statusOf(Ending<T, R> ending) {
		if (ending instanceof Ending.Rejected<T, R> rejected) {
			return (rejected.reason() == RefusalReason.CLOSED) ? SendStatus.CLOSED : SendStatus.FULL;
		}
		return switch (ending.countedAs()) {
			case COALESCED -> SendStatus.COALESCED;
			case DUPLICATE -> SendStatus.DUPLICATE;
			case STALE -> SendStatus.STALE;
			default -> SendStatus.DROPPED;
		};
	}

	@Override
	public void publish(long revision) {
		if (this.policy.isLatestState() && this.context.revisions().advance(revision)) {
			this.engine.entries().withdrawAll((entry) -> ((Message<?, ?>) entry).revision() < revision, Outcome.STALE);
		}
	}

	@Override
	public ManagedQueue queue() {
		return this.engine;
	}

	@Override
	public void close() {
		JointShutdown.run(List.of(this.engine));
	}

	@Override
	public String toString() {
		return "Channel '" + this.engine.name() + "'";
	}

}
