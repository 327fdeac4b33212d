package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;

import io.github.backpressure.KindRuns;
import io.github.backpressure.Outcome;
import io.github.backpressure.internal.support.KindTable;
import io.github.backpressure.internal.support.OutOfMemory;

/**
 * The outcomes and the usual run time of each kind of task in a queue. Any thread may
 * call it, and a full heap makes none of its updates throw.
 */
// The indexes never leave this class, and the lambda is made ahead for a full heap.
@SuppressWarnings({ "EnumOrdinal", "UnnecessaryLambda" })
final class KindStatistics {

	/** A task is stuck at so many times the longest that its kind has lately taken. */
	private static final int STUCK_FACTOR = 10;

	/** A collection or a few lost packets can delay any task by seconds. */
	private static final long MIN_STUCK_NANOS = TimeUnit.SECONDS.toNanos(5);

	/** For a kind that has never completed, which may have hung from its first call. */
	private static final long UNKNOWN_STUCK_NANOS = TimeUnit.MINUTES.toNanos(1);

	/** The longest run fades by one part in so many with each shorter one. */
	private static final int FADING = 128;

	/** The mean run time moves by one part in so many toward each run. */
	private static final int SMOOTHING = 5;

	private static final BiConsumer<KindTable<Kind>, String> ADD = KindTable::add;

	private final KindTable<Kind> kinds = new KindTable<>((name) -> new Kind());

	private final Kind others = this.kinds.add(KindTable.OTHERS);

	void count(String kind, Outcome outcome, int tasks) {
		get(kind).outcomes.getAndAdd(outcome.ordinal(), tasks);
		if (outcome == Outcome.TIMED_OUT) {
			countFailure(kind, TimeoutException.class);
		}
	}

	void countFailure(String name, Class<?> type) {
		Kind kind = get(name);
		try {
			kind.failures.add(type, kind.completed());
		}
		catch (OutOfMemoryError ex) {
			// The outcome is counted all the same.
		}
	}

	/** Notes the run time of a task that completed. Of two that race, one is lost. */
	void learn(String name, long runNanos) {
		Kind kind = get(name);
		long longest = kind.longestNanos;
		long mean = kind.meanNanos;
		kind.meanNanos = (longest < 0) ? runNanos : mean + (runNanos - mean) / SMOOTHING;
		kind.longestNanos = Math.max(runNanos, longest - longest / FADING);
	}

	/** Returns a kind's recent mean run time; zero until a timed task has completed. */
	long meanRunNanos(String kind) {
		return get(kind).meanNanos;
	}

	long stuckAfterNanos(String kind) {
		long longest = get(kind).longestNanos;
		return (longest < 0) ? UNKNOWN_STUCK_NANOS : Math.max(MIN_STUCK_NANOS, STUCK_FACTOR * longest);
	}

	private Kind get(String name) {
		Kind kind = this.kinds.rows().get(name);
		if (kind != null) {
			return kind;
		}
		if (!this.kinds.isFull()) {
			OutOfMemory.tolerate(ADD, this.kinds, name);
		}
		return this.kinds.rows().getOrDefault(name, this.others);
	}

	Map<String, Map<Outcome, Long>> outcomes() {
		Map<String, Map<Outcome, Long>> table = new TreeMap<>();
		this.kinds.rows().forEach((name, kind) -> table.put(name, kind.counts()));
		table.values().removeIf(Map::isEmpty);
		return table;
	}

	Map<String, KindRuns> runs() {
		Map<String, KindRuns> table = new TreeMap<>();
		this.kinds.rows()
			.forEach((name, kind) -> table.put(name,
					kind.failures.runs(Duration.ofNanos(kind.meanNanos), kind.completed())));
		table.values().removeIf((runs) -> runs.recent() == 0);
		return table;
	}

	private static final class Kind {

		final KindFailures failures = new KindFailures();

		final AtomicLongArray outcomes = new AtomicLongArray(Outcome.values().length);

		/** Negative until a timed task has completed. */
		volatile long longestNanos = -1;

		volatile long meanNanos;

		long completed() {
			return this.outcomes.get(Outcome.COMPLETED.ordinal());
		}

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
