package io.github.backpressure.bench.drawn;

import io.github.backpressure.bench.harness.Row;

/** Draws that are reported together, and their targets against the best peer. */
enum Family {

	CHANGES(3, Row.NO_TARGET), LATE_GUARDED(1.5, Row.NO_TARGET), STEADY(0.9, 0.6),
	LATE_UNGUARDED(Row.NO_TARGET, Row.NO_TARGET);

	final double medianTarget;

	final double worstTarget;

	Family(double medianTarget, double worstTarget) {
		this.medianTarget = medianTarget;
		this.worstTarget = worstTarget;
	}

}
