package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine;

/**
 * The CPU that the rest of the application uses, such as requests. It rises slowly, so
 * that a spike holds nothing, and falls at once. The compiler and the collector's pauses
 * are left out: holding tasks for them would leave cores idle and help nobody. Guarded by
 * the budget's lock.
 */
final class ForeignLoad {

	/** Process CPU time moves in steps of 10 ms, which a shorter span would magnify. */
	private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(250);

	private static final double SMOOTHING_NANOS = TimeUnit.SECONDS.toNanos(1);

	private final Machine machine;

	private long sampledAt;

	private long processCpu;

	private long housekeeping;

	private double last;

	private double smoothed;

	private double cores;

	ForeignLoad(Machine machine) {
		this.machine = machine;
		this.sampledAt = machine.nanoTime();
		this.processCpu = machine.processCpuNanos();
		this.housekeeping = machine.housekeepingNanos();
	}

	boolean isDue(long now) {
		return now - this.sampledAt >= INTERVAL;
	}

	void sample(long taskCpu, long now) {
		long span = now - this.sampledAt;
		long processCpu = this.machine.processCpuNanos();
		long housekeeping = this.machine.housekeepingNanos();
		double foreign = (double) (processCpu - this.processCpu - taskCpu - (housekeeping - this.housekeeping));
		double sample = (processCpu < 0) ? 0 : Math.max(0, foreign / span);
		this.housekeeping = housekeeping;
		this.smoothed += (1 - Math.exp(-span / SMOOTHING_NANOS)) * (sample - this.smoothed);
		this.cores = Math.min(this.smoothed, Math.min(sample, this.last));
		this.last = sample;
		this.processCpu = processCpu;
		this.sampledAt = now;
	}

	double cores() {
		return this.cores;
	}

}
