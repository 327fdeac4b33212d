package io.github.backpressure.constraint;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.QueueSettings;
import org.jspecify.annotations.Nullable;

/** What the tasks of one queue share. */
final class GatedQueue {

	/** A kind leaves one slot in so many to the others, in case all its tasks hang. */
	private static final int RESERVE = 16;

	final String name;

	final Kinds kinds;

	/** The sum of its tasks' charges. Guarded by the budget's lock. */
	final LoadSum load = new LoadSum();

	final AtomicLong starts = new AtomicLong();

	final AtomicInteger paused = new AtomicInteger();

	final AtomicLong pausedNanos = new AtomicLong();

	volatile Thresholds thresholds = Thresholds.of(Map.of());

	volatile QueueSettings settings;

	private volatile @Nullable Long cautiousUntil;

	GatedQueue(String name, Kinds kinds, QueueSettings settings) {
		this.name = name;
		this.kinds = kinds;
		this.settings = settings;
	}

	/** Notes that its tasks waited for one that needed a connection beyond the share. */
	void onDeadlock(long cautiousUntil) {
		this.cautiousUntil = cautiousUntil;
	}

	/**
	 * True for a while after that, as more tasks could take the spare connections too.
	 */
	boolean hasDeadlocked(long now) {
		Long until = this.cautiousUntil;
		return until != null && now - until < 0;
	}

	int baseline() {
		return this.settings.baselineConcurrency();
	}

	/** Returns the most tasks of one kind that may run. */
	int maxOfAKind() {
		int max = this.settings.maxConcurrency();
		return this.kinds.hasSeveral() ? max - max / RESERVE : max;
	}

}
