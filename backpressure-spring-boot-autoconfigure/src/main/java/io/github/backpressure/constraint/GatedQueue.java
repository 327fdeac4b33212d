package io.github.backpressure.constraint;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What the tasks of one queue share. */
final class GatedQueue {

	final String name;

	/** The sum of its tasks' charges. Guarded by the budget's lock. */
	final LoadSum load = new LoadSum();

	final AtomicLong starts = new AtomicLong();

	final AtomicInteger paused = new AtomicInteger();

	final AtomicLong pausedNanos = new AtomicLong();

	volatile Thresholds thresholds = Thresholds.of(Map.of());

	volatile boolean observeOnly;

	volatile int minConcurrency;

	GatedQueue(String name) {
		this.name = name;
	}

}
