package io.github.backpressure.internal.heap;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

import org.jspecify.annotations.Nullable;

/**
 * Predicts what a task allocates between a checkpoint and the next from what it has
 * allocated before, which follows the size of the rows or the response that it received.
 * For each stage of a task and each power of two of that size, it keeps the largest ratio
 * of the two.
 */
final class StepTable {

	/** A stage lasts from one guarded wait to the next. Later ones count as the last. */
	static final int STAGES = 16;

	/** Less than this is a client's own buffers, and says nothing about the input. */
	static final long MIN_BYTES = 64 * 1024;

	private final NavigableMap<Integer, Tail> ratios = new TreeMap<>();

	void record(int stage, long bytesBefore, long stepBytes, long now) {
		this.ratios.computeIfAbsent(key(stage, bytesBefore), (key) -> new Tail())
			.record((double) stepBytes / Math.max(MIN_BYTES, bytesBefore), now);
	}

	/** Returns the bytes of the next step, or NaN if no ended task had this stage. */
	double predict(int stage, long bytesBefore) {
		int key = key(stage, bytesBefore);
		Map.Entry<Integer, Tail> smaller = inStage(this.ratios.floorEntry(key), stage);
		Map.Entry<Integer, Tail> larger = inStage(this.ratios.ceilingEntry(key), stage);
		if (smaller == null) {
			return (larger != null) ? Math.scalb(larger.getValue().value(), larger.getKey() % Long.SIZE) : Double.NaN;
		}
		// Fixed costs can make the ratio of a small task too high or too low.
		double ratio = Math.max(smaller.getValue().value(), (larger != null) ? larger.getValue().value() : 0);
		return ratio * Math.max(MIN_BYTES, bytesBefore);
	}

	/**
	 * Returns the bytes allocated after this stage and all later ones, or NaN if tasks
	 * have more stages than are told apart.
	 */
	double predictEnd(int stage, long bytesBefore) {
		double bytes = (double) bytesBefore;
		int last = this.ratios.isEmpty() ? stage : this.ratios.lastKey() / Long.SIZE;
		for (int next = stage; next <= last; next++) {
			bytes += predict(next, (long) bytes);
		}
		return (last < STAGES - 1) ? bytes : Double.NaN;
	}

	private static Map.@Nullable Entry<Integer, Tail> inStage(Map.@Nullable Entry<Integer, Tail> entry, int stage) {
		return (entry != null && entry.getKey() / Long.SIZE == stage) ? entry : null;
	}

	private static int key(int stage, long bytes) {
		return stage * Long.SIZE + Long.SIZE - Long.numberOfLeadingZeros(Math.max(MIN_BYTES, bytes));
	}

}
