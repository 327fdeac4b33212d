package io.github.backpressure.channel;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BinaryOperator;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.engine.ChannelEntry;
import io.github.backpressure.internal.engine.Dispatcher;
import org.jspecify.annotations.Nullable;

/** A sent item, into which newer items are merged until it is sealed. */
abstract class Payload<T, R extends @Nullable Object> extends ChannelEntry<Completion<T, R>> implements Receipt<T, R> {

	/*
	 * A sender merges by reading the state, calling the application's function, and
	 * swapping the result in if the state is still the same. Whoever starts or ends the
	 * message seals the state first. So a merge is either in the item that runs and is
	 * reported, or it fails, and its sender tries again.
	 */

	private static final State<?> SEALED_AS_SENT = new State<>(null, 0, true);

	private static final VarHandle STATE;

	static {
		try {
			STATE = MethodHandles.lookup().findVarHandle(Payload.class, "state", State.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	final T sent;

	final long sentRevision;

	/** Null until the first merge or the seal. */
	private volatile @Nullable State<T> state;

	Payload(Dispatcher engine, T item, long revision) {
		super(engine.host(), TaskProfile.of(item), engine.entries().nextNumber());
		this.sent = item;
		this.sentRevision = revision;
	}

	abstract Policy<T> policy();

	/**
	 * Returns whether the result may still be delivered. Calls no rule of the
	 * application.
	 */
	abstract boolean isWanted();

	/** Asks the revisions and the application's rules, which may throw. */
	abstract boolean isStale();

	abstract long nanoTime();

	T item() {
		return itemOf(this.state);
	}

	private T itemOf(@Nullable State<T> state) {
		return (state != null && state.merged() != null) ? state.merged() : this.sent;
	}

	long revision() {
		State<T> state = this.state;
		return (state != null && state.merged() != null) ? state.revision() : this.sentRevision;
	}

	/** Returns whether a newer item can be merged into this one. */
	boolean isOpen() {
		return policy().merge() != null && isOpen(this.state);
	}

	private boolean isOpen(@Nullable State<T> state) {
		return (state == null || !state.sealed()) && isWaiting();
	}

	/** Merges a newer item into this one; false if it is too late for that. */
	boolean merge(T newer) {
		Policy<T> policy = policy();
		BinaryOperator<T> function = policy.merge();
		for (State<T> state = this.state; function != null && isOpen(state); state = this.state) {
			T merged = Objects.requireNonNull(function.apply(itemOf(state), newer), "The merge function returned null");
			if (isWaiting()
					&& STATE.compareAndSet(this, state, new State<>(merged, policy.revisionOf(merged), false))) {
				return true;
			}
		}
		return false;
	}

	void seal() {
		if (policy().merge() == null) {
			return;
		}
		for (State<T> state = this.state; state == null || !state.sealed(); state = this.state) {
			STATE.compareAndSet(this, state,
					(state != null) ? new State<>(state.merged(), state.revision(), true) : SEALED_AS_SENT);
		}
	}

	/** Seals the item unless another has been merged into it, and says whether so. */
	boolean sealIfAlone() {
		return STATE.compareAndSet(this, null, SEALED_AS_SENT) || SEALED_AS_SENT.equals(this.state);
	}

	/** The item with what was merged into it, or null for the item as it was sent. */
	private record State<T>(@Nullable T merged, long revision, boolean sealed) {
	}

}
