package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.Objection;
import org.jspecify.annotations.Nullable;

/**
 * Lets concurrency grow by half with each sample, for strategies that go by readings
 * alone: the load of one step has begun to show before the next is taken.
 */
final class Ramp {

	private static final double GROWTH = 1.5;

	private final int floor;

	private int limit;

	private int peak;

	private long sampledAt;

	private boolean sampled;

	Ramp(double cores) {
		this.floor = (int) Math.ceil(cores);
		this.limit = this.floor;
	}

	/**
	 * Makes the ramp start again from what is running, after a resource has held the
	 * head.
	 */
	void restart(Conditions conditions) {
		this.limit = Math.max(1, conditions.running());
		this.sampledAt = conditions.readings().nanoTime();
	}

	@Nullable Objection judge(Conditions conditions) {
		long sampledAt = conditions.readings().nanoTime();
		int running = conditions.running();
		if (this.sampled && sampledAt != this.sampledAt) {
			// A limit that was not used proves nothing, so it follows what is running.
			this.limit = Math.max(this.floor, (int) Math.ceil(GROWTH * Math.min(this.limit, this.peak + 1)));
			this.peak = 0;
		}
		this.peak = Math.max(this.peak, running);
		this.sampled = true;
		this.sampledAt = sampledAt;
		return (running < this.limit) ? null
				: new Objection(Objection.CONCURRENCY, "ramp", running, this.limit, Rule.LATER);
	}

}
