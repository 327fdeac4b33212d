package io.github.backpressure.bench.harness;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** The things that jobs do: compute, wait and allocate. */
public final class Work {

	/** About a millisecond of {@link #compute} on a server core. */
	private static final int STEPS_PER_UNIT = 400_000;

	/** Well below the size that any collector treats as a huge object. */
	private static final int CHUNK = 32 * 1024;

	/** Written so that the compiler cannot drop the work. */
	static volatile Object sink = 0;

	private Work() {
	}

	/** Does a fixed amount of arithmetic, which takes longer on a contended core. */
	public static void compute(double units) {
		long state = 1;
		for (int step = (int) (units * STEPS_PER_UNIT); step > 0; step--) {
			state ^= state << 13;
			state ^= state >>> 7;
			state ^= state << 17;
		}
		sink = state;
	}

	/** Returns the milliseconds that a unit takes on a free core, once compiled. */
	public static double millisPerUnit() {
		long best = Long.MAX_VALUE;
		for (int i = 0; i < 60; i++) {
			long start = System.nanoTime();
			compute(1);
			best = Math.min(best, System.nanoTime() - start);
		}
		return best / 1e6;
	}

	public static void pause(double millis) {
		pauseUntil(System.nanoTime() + (long) (millis * 1e6));
	}

	public static void pauseUntil(long nanoTime) {
		for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
			LockSupport.parkNanos(left);
		}
	}

	/** Allocates a share of the maximum heap. */
	public static byte[][] allocate(double share) {
		long bytes = bytes(share);
		byte[][] chunks = new byte[(int) (bytes / CHUNK) + 1][];
		Arrays.setAll(chunks, (i) -> new byte[(i > 0) ? CHUNK : (int) (bytes % CHUNK)]);
		return chunks;
	}

	/** Allocates a share of the maximum heap, and holds it during an action. */
	public static <T> T holding(double share, Supplier<T> action) {
		byte[][] held = allocate(share);
		try {
			return action.get();
		}
		finally {
			Reference.reachabilityFence(held);
		}
	}

	/** Allocates a share of the maximum heap, and keeps none of it. */
	public static void litter(double share) {
		for (long left = bytes(share); left > 0; left -= CHUNK) {
			sink = new byte[(int) Math.min(left, CHUNK)];
		}
	}

	private static long bytes(double share) {
		return (long) (share * Runtime.getRuntime().maxMemory());
	}

}
