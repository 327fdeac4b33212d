package io.github.backpressure.bench.admission;

import java.lang.ref.Reference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The things that jobs do: compute, wait and allocate. */
final class Work {

	/** About a millisecond of {@link #compute} on a server core. */
	private static final int STEPS_PER_UNIT = 400_000;

	/** Well below the size that any collector treats as a huge object. */
	private static final int CHUNK = 32 * 1024;

	/** Written so that the compiler cannot drop the work. */
	static volatile Object sink = 0;

	private Work() {
	}

	/** Does a fixed amount of arithmetic, which takes longer on a contended core. */
	static void compute(double units) {
		long state = 1;
		for (int step = (int) (units * STEPS_PER_UNIT); step > 0; step--) {
			state ^= state << 13;
			state ^= state >>> 7;
			state ^= state << 17;
		}
		sink = state;
	}

	/** Returns the milliseconds that a unit takes on a free core, once compiled. */
	static double millisPerUnit() {
		long best = Long.MAX_VALUE;
		for (int i = 0; i < 60; i++) {
			long start = System.nanoTime();
			compute(1);
			best = Math.min(best, System.nanoTime() - start);
		}
		return best / 1e6;
	}

	static void pause(double millis) {
		pauseUntil(System.nanoTime() + (long) (millis * 1e6));
	}

	static void pauseUntil(long nanoTime) {
		for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
			LockSupport.parkNanos(left);
		}
	}

	/** Allocates a share of the maximum heap, and holds it during an action. */
	static <T> T holding(double share, Supplier<T> action) {
		byte[][] held = new byte[chunks(share)][CHUNK];
		try {
			return action.get();
		}
		finally {
			Reference.reachabilityFence(held);
		}
	}

	/** Allocates a share of the maximum heap, and keeps none of it. */
	static void litter(double share) {
		for (int i = chunks(share); i > 0; i--) {
			sink = new byte[CHUNK];
		}
	}

	private static int chunks(double share) {
		return (int) (share * Runtime.getRuntime().maxMemory() / CHUNK);
	}

}
