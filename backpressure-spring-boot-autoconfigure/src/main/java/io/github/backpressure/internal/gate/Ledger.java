package io.github.backpressure.internal.gate;

import io.github.backpressure.internal.heap.HeapCharges;
import io.github.backpressure.internal.heap.LiveHeap;

/** What the tasks of all queues of a budget are charged, and the heap that they share. */
record Ledger(Usage usage, LiveHeap heap, HeapCharges charges) {

	/** If all tasks grow by this part at once, that still fits above the threshold. */
	private static final double TOLERANCE = 1.0 / 16;

	/** Returns the bytes to which a charge that has been judged may rise unjudged. */
	static double withTolerance(double bytes) {
		return bytes * (1 + TOLERANCE);
	}

}
