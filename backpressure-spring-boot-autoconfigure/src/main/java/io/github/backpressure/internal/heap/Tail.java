package io.github.backpressure.internal.heap;

import java.util.concurrent.TimeUnit;

/** The largest of the values that were recorded in the last 6 to 12 hours of use. */
final class Tail {

	/** Long enough to span the quiet hours between two busy periods of a day. */
	private static final long PERIOD = TimeUnit.HOURS.toNanos(6);

	private double current;

	private double previous;

	private long since;

	void record(double value, long now) {
		if (value() == 0) {
			this.since = now;
		}
		else if (now - this.since > PERIOD) {
			this.previous = this.current;
			this.current = 0;
			this.since = now;
		}
		this.current = Math.max(this.current, value);
	}

	double value() {
		return Math.max(this.current, this.previous);
	}

}
