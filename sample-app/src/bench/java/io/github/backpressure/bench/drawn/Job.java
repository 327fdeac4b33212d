package io.github.backpressure.bench.drawn;

/**
 * One call of a drawn workload.
 *
 * @param kind the method that is called
 * @param heapShare the share of the heap that it allocates, garbage included
 * @param millis the time of each of its waits, or of its computing
 */
record Job(Kind kind, double heapShare, double millis) {

	/** Each is a method of {@link DrawnJobs}, and so a kind of task to the gate. */
	enum Kind {

		COMPUTE, WORK, HOLD

	}

}
