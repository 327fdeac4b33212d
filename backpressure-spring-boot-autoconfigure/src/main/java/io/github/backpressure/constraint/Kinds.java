package io.github.backpressure.constraint;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

import io.github.backpressure.KindSnapshot;

/**
 * One queue's table of kinds. When it is full, the kind idle for longest is forgotten.
 */
final class Kinds {

	static final int MAX_SIZE = 512;

	private final Map<String, Kind> kinds = new ConcurrentHashMap<>();

	/** Orders uses; a lost update does no harm. */
	private long uses;

	Kind get(String name) {
		Kind kind = this.kinds.get(name);
		if (kind == null) {
			kind = add(name);
		}
		kind.lastUse = ++this.uses;
		return kind;
	}

	private synchronized Kind add(String name) {
		if (this.kinds.size() >= MAX_SIZE && !this.kinds.containsKey(name)) {
			Comparator<Kind> idleFirst = Comparator.comparing((Kind kind) -> kind.running.get() > 0);
			this.kinds.entrySet()
				.stream()
				.min(Map.Entry.comparingByValue(idleFirst.thenComparingLong((kind) -> kind.lastUse)))
				.ifPresent((eldest) -> this.kinds.remove(eldest.getKey()));
		}
		return this.kinds.computeIfAbsent(name, (key) -> new Kind());
	}

	boolean isTiny(String name) {
		Kind kind = this.kinds.get(name);
		return kind != null && kind.isTiny();
	}

	/** Leaves out lambdas, whose class names do not outlive the JVM. */
	List<LearnedState.Cost> costs(String queue) {
		return new TreeMap<>(this.kinds).entrySet()
			.stream()
			.filter((entry) -> entry.getValue().knowsHeap() && !entry.getKey().contains("$$Lambda"))
			.map((entry) -> entry.getValue().cost(queue, entry.getKey()))
			.toList();
	}

	Map<String, KindSnapshot> snapshot(int maxConcurrency) {
		Map<String, KindSnapshot> snapshot = new TreeMap<>();
		this.kinds.forEach((name, kind) -> snapshot.put(name, kind.snapshot(maxConcurrency)));
		return snapshot;
	}

}
