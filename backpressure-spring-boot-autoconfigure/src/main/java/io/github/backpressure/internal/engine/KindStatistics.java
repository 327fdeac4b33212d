package io.github.backpressure.internal.engine;

import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

import io.github.backpressure.Outcome;

/**
 * The outcomes and the usual run time of each kind of task in a queue. Any thread may
 * call it, and a full heap makes none of its updates throw.
 */
@SuppressWarnings("EnumOrdinal") // The indexes never leave this class.
final class KindStatistics {

	private static final int MAX_KINDS = 512;

	private static final String OTHERS = "(others)";

	/** A task is stuck at so many times the longest that its kind has lately taken. */
	private static final int STUCK_FACTOR = 10;

	/** A collection or a few lost packets can delay any task by seconds. */
	private static final long MIN_STUCK_NANOS = TimeUnit.SECONDS.toNanos(5);

	/** For a kind that has never completed, which may have hung from its first call. */
	private static final long UNKNOWN_STUCK_NANOS = TimeUnit.MINUTES.toNanos(1);

	/** The longest run fades by one part in so many with each shorter one. */
	private static final int FADING = 128;

	private final Map<String, Kind> kinds = new ConcurrentHashMap<>();

	private final Kind others = new Kind();

	void count(String kind, Outcome outcome, int tasks) {
		get(kind).outcomes.getAndAdd(outcome.ordinal(), tasks);
	}

	/** Notes the run time of a task that completed. Of two that race, one is lost. */
	void learn(String name, long runNanos) {
		Kind kind = get(name);
		long longest = kind.longestNanos;
		kind.longestNanos = Math.max(runNanos, longest - longest / FADING);
	}

	long stuckAfterNanos(String kind) {
		long longest = get(kind).longestNanos;
		return (longest < 0) ? UNKNOWN_STUCK_NANOS : Math.max(MIN_STUCK_NANOS, STUCK_FACTOR * longest);
	}

	private Kind get(String name) {
		Kind kind = this.kinds.get(name);
		if (kind != null) {
			return kind;
		}
		try {
			return (this.kinds.size() < MAX_KINDS) ? add(name) : this.others;
		}
		catch (OutOfMemoryError ex) {
			return this.others;
		}
	}

	private synchronized Kind add(String name) {
		return (this.kinds.size() < MAX_KINDS) ? this.kinds.computeIfAbsent(name, (key) -> new Kind())
				: this.kinds.getOrDefault(name, this.others);
	}

	Map<String, Map<Outcome, Long>> outcomes() {
		Map<String, Map<Outcome, Long>> table = new TreeMap<>();
		this.kinds.forEach((name, kind) -> table.put(name, kind.counts()));
		table.put(OTHERS, this.others.counts());
		table.values().removeIf(Map::isEmpty);
		return table;
	}

	private static final class Kind {

		final AtomicLongArray outcomes = new AtomicLongArray(Outcome.values().length);

		/** Negative until a timed task has completed. */
		volatile long longestNanos = -1;

		Map<Outcome, Long> counts() {
			Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
			for (Outcome outcome : Outcome.values()) {
				long count = this.outcomes.get(outcome.ordinal());
				if (count > 0) {
					counts.put(outcome, count);
				}
			}
			return counts;
		}

	}

}
