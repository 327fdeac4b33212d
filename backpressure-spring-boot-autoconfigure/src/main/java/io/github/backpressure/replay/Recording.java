package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;

/** What a flight recording says of queues and machine. Times count from the epoch. */
final class Recording {

	final List<RecordedTask> tasks = new ArrayList<>();

	final Map<String, RecordedQueue> queues = new TreeMap<>();

	final NavigableMap<Long, Background> backgrounds = new TreeMap<>();

	RecordedQueue queue(String name) {
		return this.queues.computeIfAbsent(name, RecordedQueue::new);
	}

	/** Returns the last background known at a time, or else the first. */
	Background backgroundAt(long time) {
		return Objects.requireNonNullElse(this.backgrounds.floorEntry(time), this.backgrounds.firstEntry()).getValue();
	}

	long start() {
		return this.tasks.stream().mapToLong((task) -> task.span().submittedAt()).min().orElseThrow();
	}

	long end() {
		return this.tasks.stream().mapToLong((task) -> task.span().endedAt()).max().orElseThrow();
	}

	/**
	 * The machine, and its load from all but the tasks.
	 *
	 * @param cores the cores that the process could use
	 * @param foreignCores the cores used outside the tasks
	 * @param maxHeap the most heap that live data could take
	 * @param baseHeap the heap live outside the tasks
	 */
	record Background(double cores, double foreignCores, long maxHeap, long baseHeap) {
	}

	/** One queue, with the settings that were recorded last. */
	static final class RecordedQueue {

		final String name;

		final History history = new History();

		final Map<String, Integer> unstartedByOutcome = new TreeMap<>();

		final QueueSettings.Builder settings = QueueSettings.resourceConstraining()
			.capacity(Integer.MAX_VALUE)
			.noThreshold("cpu")
			.noThreshold("heap")
			.noThreshold("connections");

		String strategy = ConstraintStrategies.DEFAULT;

		RecordedQueue(String name) {
			this.name = name;
		}

	}

}
