package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

/** How much heap to reserve for one task. Guarded by the budget's lock. */
final class HeapCharge {

	/** A task of an unknown kind may take this much of the heap without harm. */
	private static final double UNKNOWN = 1.0 / 4;

	/** The guess for an unknown task halves in this time, as it shows no appetite. */
	private static final double UNKNOWN_FADE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

	/**
	 * What a task allocates before its first wait is seen before many more have started.
	 * What it allocates later is not, so there has to be room for it to grow this many
	 * times.
	 */
	private static final double GROWTH = 32;

	/**
	 * The most of the heap that is set aside for one task's mere possibility of growth.
	 */
	private static final double MAX_DOUBT = 1.0 / 16;

	/**
	 * Tasks within this factor of their average even out; one beyond it sets the charge.
	 */
	private static final double OUTSIZED = 1.25;

	/** A task that is allocating fast has shown it within about this time. */
	private static final double YOUTH_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	/**
	 * How much further a task may go that has outgrown its kind, and so may the next.
	 */
	private static final double OUTSIZED_GROWTH = 16;

	private HeapCharge() {
	}

	/** Returns the bytes to reserve for a task whatever the {@link #evidence}. */
	static double guess(TrackedTask task, double maxHeap, long now) {
		Kind kind = task.kind;
		if (task.stated().statesHeap()) {
			return 0;
		}
		return kind.knowsHeap() ? Math.min(MAX_DOUBT * maxHeap, GROWTH * kind.keep * kind.lateBytes)
				: UNKNOWN * maxHeap / (1 + task.age(now) / UNKNOWN_FADE_NANOS);
	}

	/**
	 * Returns how much a task could be about to hold. On many cores a dozen tasks can
	 * start before the first of them has shown that their kind turned heavy.
	 */
	static double reach(TrackedTask task, double maxHeap, long now) {
		Kind kind = task.kind;
		if (!task.fresh || task.stated().statesHeap() || !kind.knowsHeap()) {
			return 0;
		}
		double age = (double) task.age(now);
		double young = Math.min(MAX_DOUBT * maxHeap, GROWTH * kind.keep * kind.bytes) / Math.max(1, age / YOUTH_NANOS);
		double outsized = kind.keep * kind.outsizedBytes();
		double growing = Math.max(outsized, Math.min(MAX_DOUBT * maxHeap, OUTSIZED_GROWTH * outsized));
		return Math.max(young, growing);
	}

	/**
	 * Returns the bytes that a task is declared or known to need, leaving guesses aside.
	 */
	static double evidence(TrackedTask task) {
		Kind kind = task.kind;
		if (task.stated().statesHeap()) {
			return Math.max((double) task.stated().heapBytes(), task.keptBytes());
		}
		double usual = kind.knowsHeap() ? kind.bytes : 0;
		double largest = Math.max(kind.lateBytes, (double) kind.surprise);
		double expected = (largest > OUTSIZED * usual) ? largest : usual;
		return kind.keep * Math.max(expected, (double) task.allocated);
	}

}
