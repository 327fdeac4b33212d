package io.github.backpressure.channel;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BinaryOperator;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.engine.ChannelEntry;
import org.jspecify.annotations.Nullable;

/** The item of a {@link Message}, into which newer ones are merged until it is sealed. */
abstract class Payload<T, R extends @Nullable Object> extends ChannelEntry<Completion<T, R>> {

	/*
	 * A sender merges by reading the cargo, calling the application's function, and
	 * swapping the result in if the cargo is still the same. Whoever starts or ends the
	 * message seals the cargo first. So a merge is either in the item that runs and is
	 * reported, or it fails, and its sender tries again.
	 */

	private static final Cargo<?> SEALED_AS_SENT = new Cargo<>(null, 0, true);

	private static final VarHandle CARGO;

	static {
		try {
			CARGO = MethodHandles.lookup().findVarHandle(Payload.class, "cargo", Cargo.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	final ChannelContext<T, R> context;

	final T sent;

	final long sentRevision;

	/** Null until the first merge or the seal. */
	private volatile @Nullable Cargo<T> cargo;

	Payload(ChannelContext<T, R> context, T item, long revision) {
		super(context.engine, TaskProfile.of(item), context.engine.entries().nextNumber());
		this.context = context;
		this.sent = item;
		this.sentRevision = revision;
	}

	T item() {
		return itemOf(this.cargo);
	}

	private T itemOf(@Nullable Cargo<T> cargo) {
		return (cargo != null && cargo.merged() != null) ? cargo.merged() : this.sent;
	}

	long revision() {
		Cargo<T> cargo = this.cargo;
		return (cargo != null && cargo.merged() != null) ? cargo.revision() : this.sentRevision;
	}

	/** Returns whether a newer item can be merged into this one. */
	boolean isOpen() {
		return this.context.policy.merge() != null && isOpen(this.cargo);
	}

	private boolean isOpen(@Nullable Cargo<T> cargo) {
		return (cargo == null || !cargo.sealed()) && isQueued();
	}

	/** Merges a newer item into this one; false if it is too late for that. */
	boolean absorb(T newer) {
		Policy<T> policy = this.context.policy;
		BinaryOperator<T> merge = policy.merge();
		for (Cargo<T> cargo = this.cargo; merge != null && isOpen(cargo); cargo = this.cargo) {
			T merged = Objects.requireNonNull(merge.apply(itemOf(cargo), newer), "The merge function returned null");
			if (isQueued() && CARGO.compareAndSet(this, cargo, new Cargo<>(merged, policy.revisionOf(merged), false))) {
				return true;
			}
		}
		return false;
	}

	void seal() {
		if (this.context.policy.merge() == null) {
			return;
		}
		for (Cargo<T> cargo = this.cargo; cargo == null || !cargo.sealed(); cargo = this.cargo) {
			CARGO.compareAndSet(this, cargo,
					(cargo != null) ? new Cargo<>(cargo.merged(), cargo.revision(), true) : SEALED_AS_SENT);
		}
	}

	/** Seals the item unless another has been merged into it, and says whether so. */
	boolean sealIfAlone() {
		return CARGO.compareAndSet(this, null, SEALED_AS_SENT) || SEALED_AS_SENT.equals(this.cargo);
	}

	/**
	 * The item with what has been merged into it, or null for the item as it was sent.
	 */
	private record Cargo<T>(@Nullable T merged, long revision, boolean sealed) {
	}

}
