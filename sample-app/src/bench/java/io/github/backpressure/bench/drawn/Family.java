package io.github.backpressure.bench.drawn;

import io.github.backpressure.bench.harness.Row;

/** Draws that are reported together, and their targets when warm. */
enum Family {

	CHANGES(2, Row.NO_TARGET), LATE_GUARDED(0.9, 0.6), STEADY(0.9, 0.6),

	/** Any shape whose waits are plain. These are compared with Boot's default. */
	UNGUARDED(1, Row.FLOOR);

	final double medianTarget;

	final double worstTarget;

	Family(double medianTarget, double worstTarget) {
		this.medianTarget = medianTarget;
		this.worstTarget = worstTarget;
	}

	static Family of(Draw draw) {
		return switch (draw.shape()) {
			case SHIFT, JUMP, TAIL -> draw.guarded() ? CHANGES : UNGUARDED;
			case MIXED, GARBAGE, BLOCKING, DOWNSTREAM, LONG_JOBS -> draw.guarded() ? STEADY : UNGUARDED;
			case LATE_GUARDED -> LATE_GUARDED;
			case LATE_UNGUARDED -> UNGUARDED;
		};
	}

}
