package io.github.backpressure.resource;

import java.util.concurrent.TimeUnit;

/**
 * The process's CPU time since the last reading, as a part of what its quota allows. The
 * JVM's own load figures will not do: each caller, Micrometer among them, resets them.
 */
final class CpuMonitor {

	/** CPU time moves in steps of 10 ms, so a shorter span would read as noise. */
	private static final long MIN_SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private final Machine machine;

	private long readAt;

	private long cpuNanos = -1;

	private double load;

	CpuMonitor(Machine machine) {
		this.machine = machine;
	}

	double load() {
		long now = this.machine.nanoTime();
		long used = this.machine.processCpuNanos();
		boolean measured = used >= 0 && this.cpuNanos >= 0;
		if (!measured || now - this.readAt >= MIN_SPAN_NANOS) {
			// A quota is spent in bursts, so a cap at 1 would lower the average.
			this.load = measured ? (used - this.cpuNanos) / ((now - this.readAt) * this.machine.cores()) : 0;
			this.readAt = now;
			this.cpuNanos = used;
		}
		return (used >= 0) ? this.load : Double.NaN;
	}

}
