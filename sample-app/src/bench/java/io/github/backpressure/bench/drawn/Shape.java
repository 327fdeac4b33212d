package io.github.backpressure.bench.drawn;

import java.util.List;

/** What the jobs of a draw do, and in which order. */
enum Shape {

	/** One kind computes, then another waits, then a third holds heap. */
	SHIFT,

	/** One kind turns heavy for a stretch. */
	JUMP,

	/** One kind has heavy jobs at random. */
	TAIL,

	/** Jobs wait first and allocate afterwards. Some are heavy. */
	LATE_GUARDED, LATE_UNGUARDED,

	/** The three kinds of {@link #SHIFT}, shuffled. */
	MIXED,

	/** Jobs keep little of what they allocate. */
	GARBAGE,

	/** Light jobs with heavy-tailed waits. */
	BLOCKING,

	/** Light jobs that call a dependency with a best size. */
	DOWNSTREAM,

	/** Jobs that take seconds. */
	LONG_JOBS;

	/** Draws go through this list in turn, so that 20 of them cover every family. */
	private static final List<Shape> CYCLE = List.of(SHIFT, JUMP, TAIL, LATE_GUARDED, LATE_UNGUARDED, MIXED, GARBAGE,
			DOWNSTREAM, LATE_GUARDED, LATE_UNGUARDED, SHIFT, JUMP, TAIL, LATE_GUARDED, LATE_UNGUARDED, BLOCKING,
			LONG_JOBS, DOWNSTREAM, LATE_GUARDED, LATE_UNGUARDED);

	static Shape of(int drawNumber) {
		return CYCLE.get((drawNumber - 1) % CYCLE.size());
	}

	boolean waitsFirst() {
		return this == LATE_GUARDED || this == LATE_UNGUARDED;
	}

	boolean hasThreeKinds() {
		return this == SHIFT || this == MIXED;
	}

	/** True if one kind has both light and heavy jobs. */
	boolean grows() {
		return this == JUMP || this == TAIL || waitsFirst();
	}

}
