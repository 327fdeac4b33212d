package io.github.backpressure.internal.gate;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.resource.Machine;

/**
 * The CPU that the rest of the application uses, such as requests. It is the least of the
 * last samples, so a spike holds nothing. The compiler and the collector's pauses are
 * left out: holding tasks for them would leave cores idle and help nobody. It is sampled
 * under the budget's lock.
 */
final class ForeignLoad {

	/** Process CPU time moves in steps of 10 ms, which a shorter span would magnify. */
	private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(250);

	private final Machine machine;

	private final double[] samples = new double[4];

	private long sampledAt;

	private long cpuNanos;

	private volatile double cores;

	ForeignLoad(Machine machine) {
		this.machine = machine;
		this.sampledAt = machine.nanoTime();
		this.cpuNanos = machine.processCpuNanos() - machine.housekeepingNanos();
	}

	boolean isDue(long now) {
		return now - this.sampledAt >= INTERVAL;
	}

	/** Takes a sample, given all the CPU time that tasks have ever used. */
	void sample(long taskNanos, long now) {
		long cpuNanos = this.machine.processCpuNanos() - this.machine.housekeepingNanos() - taskNanos;
		System.arraycopy(this.samples, 0, this.samples, 1, this.samples.length - 1);
		this.samples[0] = Math.max(0, (double) (cpuNanos - this.cpuNanos) / (now - this.sampledAt));
		this.cores = Arrays.stream(this.samples).min().orElseThrow();
		this.cpuNanos = cpuNanos;
		this.sampledAt = now;
	}

	double cores() {
		return this.cores;
	}

}
