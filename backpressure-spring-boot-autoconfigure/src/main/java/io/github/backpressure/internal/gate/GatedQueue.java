package io.github.backpressure.internal.gate;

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

	final Ledger ledger;

	final Usage usage = new Usage();

	final AtomicInteger running = new AtomicInteger();

	final AtomicInteger paused = new AtomicInteger();

	final AtomicLong pausedNanos = new AtomicLong();

	volatile Thresholds thresholds = Thresholds.of(Map.of());

	volatile QueueSettings settings;

	/** When a task last started. */
	volatile long startedAt;

	/** When a task last had to pass a limit, because others waited for it. */
	volatile @Nullable Long deadlockedAt;

	GatedQueue(String name, Kinds kinds, Ledger ledger, QueueSettings settings) {
		this.name = name;
		this.kinds = kinds;
		this.ledger = ledger;
		this.settings = settings;
	}

	int baseline() {
		return this.settings.baselineConcurrency();
	}

	/** Returns the bytes that all tasks may take together, by this queue's threshold. */
	double room() {
		return this.ledger.heap().room(this.thresholds.heap());
	}

	/** Returns the most tasks of one kind that may run. */
	int maxOfAKind() {
		int max = this.settings.maxConcurrency();
		return this.kinds.hasSeveral() ? max - max / RESERVE : max;
	}

}
