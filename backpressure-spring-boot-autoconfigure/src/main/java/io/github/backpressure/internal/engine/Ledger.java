package io.github.backpressure.internal.engine;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.ToLongFunction;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.RefusalReason;

/**
 * The exact counts of a queue. Counting an outcome is what frees its slot, so the two
 * cannot disagree.
 */
@SuppressWarnings("EnumOrdinal") // The indexes never leave this class.
final class Ledger {

	/** Keeps the workers' counts off the cache line of whatever was allocated before. */
	private static final int PADDING = 16;

	/** Where the total of the outcomes other than completed is kept. */
	private static final int NOT_COMPLETED = PADDING - 1;

	private final AtomicLongArray slotted = new AtomicLongArray(2 * PADDING + Outcome.values().length);

	private final AtomicLongArray slotless = new AtomicLongArray(Outcome.values().length);

	private final AtomicLongArray refusals = new AtomicLongArray(RefusalReason.values().length);

	private final Runnable onSlotFreed;

	final KindStatistics kinds = new KindStatistics();

	final KeyShares shares;

	Ledger(QueueOrder order, Runnable onSlotFreed) {
		this.shares = new KeyShares(order);
		this.onSlotFreed = onSlotFreed;
	}

	/** Counts the outcome of work that had a slot, and so frees the slot. */
	void release(Entry<?> entry, Outcome outcome) {
		this.kinds.count(entry.profile.kind(), outcome, 1);
		this.shares.release(entry);
		release(outcome);
	}

	/** As {@link #release(Entry, Outcome)}, but leaves the kind and key to the caller. */
	void release(Outcome outcome) {
		this.slotted.getAndIncrement(PADDING + outcome.ordinal());
		if (outcome != Outcome.COMPLETED) {
			this.slotted.getAndIncrement(NOT_COMPLETED);
		}
		this.onSlotFreed.run();
	}

	long slotsFreed() {
		return this.slotted.get(PADDING + Outcome.COMPLETED.ordinal()) + this.slotted.get(NOT_COMPLETED);
	}

	void count(RefusalReason reason) {
		this.refusals.getAndIncrement(reason.ordinal());
	}

	/** Counts a submission that took no new slot, and an outcome that frees none. */
	void countSlotless(String kind, Outcome outcome) {
		this.kinds.count(kind, outcome, 1);
		this.slotless.getAndIncrement(outcome.ordinal());
	}

	long get(Outcome outcome) {
		return this.slotted.get(PADDING + outcome.ordinal()) + this.slotless.get(outcome.ordinal());
	}

	long slotless() {
		return sum(this.slotless);
	}

	long refused() {
		return sum(this.refusals);
	}

	private static long sum(AtomicLongArray counts) {
		long sum = 0;
		for (int i = 0; i < counts.length(); i++) {
			sum += counts.get(i);
		}
		return sum;
	}

	Map<Outcome, Long> outcomes() {
		return table(Outcome.class, this::get);
	}

	Map<RefusalReason, Long> refusals() {
		return table(RefusalReason.class, (reason) -> this.refusals.get(reason.ordinal()));
	}

	private static <K extends Enum<K>> Map<K, Long> table(Class<K> type, ToLongFunction<K> count) {
		Map<K, Long> table = new EnumMap<>(type);
		for (K key : type.getEnumConstants()) {
			table.put(key, count.applyAsLong(key));
		}
		return Collections.unmodifiableMap(table);
	}

}
