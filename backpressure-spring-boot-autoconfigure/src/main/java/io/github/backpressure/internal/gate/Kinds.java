package io.github.backpressure.internal.gate;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.KindSnapshot;
import io.github.backpressure.internal.support.KindTable;

/**
 * What one queue has learned of each kind. Past the table's bound, kinds are learned as
 * one.
 */
final class Kinds {

	/** A kind that no task has had for so long gives its entry to a new one. */
	private static final long IDLE = TimeUnit.MINUTES.toNanos(10);

	private final KindTable<Kind> table = new KindTable<>((name) -> new Kind());

	private final Map<String, Kind> kinds = this.table.rows();

	/** When the table was last searched for idle kinds. Guarded by this. */
	private long prunedAt;

	Kind get(String name, long now) {
		Kind kind = this.kinds.get(name);
		if (kind == null) {
			kind = add(name, now);
		}
		kind.usedAt = now;
		return kind;
	}

	private synchronized Kind add(String name, long now) {
		if (!this.table.isFull()) {
			this.prunedAt = now;
		}
		else if (now - this.prunedAt > IDLE) {
			this.prunedAt = now;
			this.kinds.values().removeIf((kind) -> kind.running.get() == 0 && now - kind.usedAt > IDLE);
		}
		return this.table.add(name);
	}

	boolean hasSeveral() {
		return this.kinds.size() > 1;
	}

	boolean isAtOwnLimit(String name) {
		Kind kind = this.kinds.get(name);
		kind = (kind != null) ? kind : this.kinds.get(KindTable.OTHERS);
		return kind != null && kind.atOwnLimit;
	}

	boolean isTiny(String name) {
		Kind kind = this.kinds.get(name);
		return kind != null && kind.isTiny();
	}

	/** Leaves out lambdas, whose class names do not outlive the JVM. */
	List<LearnedState.Cost> costs(String queue) {
		return new TreeMap<>(this.kinds).entrySet()
			.stream()
			.filter((entry) -> entry.getValue().heap.isKnown() && !entry.getKey().contains("$$Lambda"))
			.map((entry) -> entry.getValue().cost(queue, entry.getKey()))
			.toList();
	}

	Map<String, KindSnapshot> snapshot(int baseline, int maxConcurrency) {
		Map<String, KindSnapshot> snapshot = new TreeMap<>();
		this.kinds.forEach((name, kind) -> snapshot.put(name, kind.snapshot(baseline, maxConcurrency)));
		return snapshot;
	}

}
