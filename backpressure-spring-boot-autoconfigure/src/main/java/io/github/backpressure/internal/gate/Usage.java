package io.github.backpressure.internal.gate;

import java.util.concurrent.atomic.AtomicLongArray;

/** Sums over the tasks of a kind, a queue or a budget. It takes no lock. */
final class Usage {

	private final AtomicLongArray sums = new AtomicLongArray(Measure.values().length);

	long get(Measure measure) {
		return this.sums.get(measure.index());
	}

	void add(Measure measure, long change) {
		this.sums.addAndGet(measure.index(), change);
	}

	/** What a task counts for. */
	enum Measure {

		/** The heap that it holds, or is expected to by its next checkpoint. */
		BYTES,

		/** The thousandths of a core that it uses or has declared. */
		MILLICORES,

		/** The same, once it has run for over a second. */
		LONG_MILLICORES,

		/** One if it can allocate data without passing a checkpoint. */
		UNCHECKED,

		/** One if it is unchecked, and has waited far longer than its kind does. */
		HUNG,

		/** One if it waits for another thread outside a guarded wait. */
		PARKED,

		/** One if it is paused for a core, or for a place among the unchecked. */
		AWAITS_TURN,

		/** One if it is paused for a connection. */
		AWAITS_CONNECTION;

		/** Returns its place in an array of all measures, which is never stored. */
		@SuppressWarnings("EnumOrdinal")
		int index() {
			return ordinal();
		}

	}

}
