package io.github.backpressure.bench.harness;

import java.util.concurrent.atomic.AtomicInteger;

/** A simulated service that gets most done with a certain number of callers. */
public final class Dependency {

	private static final double LEAST_RETRY_MILLIS = 10;

	private final AtomicInteger callers = new AtomicInteger();

	/** Makes a call that takes {@code millis} with up to {@code bestSize} callers. */
	public void call(int bestSize, Degradation degradation, double millis) {
		if (degradation == Degradation.FAILING) {
			while (this.callers.getAndUpdate((count) -> Math.min(count + 1, bestSize)) == bestSize) {
				Work.pause(Math.max(LEAST_RETRY_MILLIS, millis / 2));
			}
			Work.pause(millis);
		}
		else {
			Work.pause(millis * degradation.slowdown(this.callers.incrementAndGet(), bestSize));
		}
		this.callers.decrementAndGet();
	}

	/** What callers past the best size do to the service. */
	public enum Degradation {

		/** Calls take longer, and throughput stays level. */
		QUEUEING,

		/** Calls take much longer, and throughput falls. */
		THRASHING,

		/** Calls are refused, and the caller retries after half a call's time. */
		FAILING;

		/** Returns how many times longer a call takes, with its retries. */
		public double slowdown(int callers, int bestSize) {
			double crowding = Math.max(1, callers / (double) bestSize);
			return (this == THRASHING) ? crowding * crowding : crowding;
		}

	}

}
