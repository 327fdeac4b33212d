package io.github.backpressure.replay;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

import io.github.backpressure.replay.Recording.Background;

/**
 * Tells a task's time blocked from its time waiting for a core, which a recording shows
 * alike. Taken for blocking, the second would have a replay promise that busy cores can
 * do more.
 */
final class Contention {

	/** Below this use of the cores, a thread seldom waits long for one. */
	private static final double CROWDED = 0.75;

	private final Recording recording;

	/** Every start and end, in order. */
	private final long[] edges;

	private final double[] runningIntegral;

	private final double[] busyCoresIntegral;

	private final Map<String, Long> usualBlockingByKind = new HashMap<>();

	Contention(Recording recording) {
		this.recording = recording;
		this.edges = recording.tasks.stream()
			.flatMapToLong((task) -> LongStream.of(task.span().startedAt(), task.span().endedAt()))
			.sorted()
			.toArray();
		this.runningIntegral = integrate((task) -> 1);
		this.busyCoresIntegral = integrate((task) -> (double) task.onCpuNanos() / Math.max(1, task.span().runNanos()));
		recording.tasks.stream()
			.collect(Collectors.groupingBy((task) -> task.profile().kind()))
			.forEach((kind, tasks) -> this.usualBlockingByKind.put(kind, usualBlocking(tasks)));
	}

	/** Returns for how long a task would be blocked with a core to itself. */
	long blockedNanos(RecordedTask task) {
		long offCpu = task.offCpuNanos();
		if (!wasCrowded(task)) {
			return offCpu;
		}
		double threadsPerCore = perCore(this.runningIntegral, task);
		long mostForACore = Math.round(task.onCpuNanos() * Math.max(0, threadsPerCore - 1));
		long usual = this.usualBlockingByKind.getOrDefault(task.profile().kind(), 0L);
		return Math.max(offCpu - mostForACore, Math.min(offCpu, usual));
	}

	/** Returns the median off-CPU time of uncrowded tasks, else the least of any task. */
	private long usualBlocking(List<RecordedTask> tasks) {
		long[] uncrowded = tasks.stream()
			.filter((task) -> !wasCrowded(task))
			.mapToLong(RecordedTask::offCpuNanos)
			.sorted()
			.toArray();
		return (uncrowded.length > 0) ? uncrowded[uncrowded.length / 2]
				: tasks.stream().mapToLong(RecordedTask::offCpuNanos).min().orElse(0);
	}

	private boolean wasCrowded(RecordedTask task) {
		return perCore(this.busyCoresIntegral, task) > CROWDED;
	}

	/**
	 * Returns the integrand's mean during a task, plus foreign load, divided by the
	 * cores.
	 */
	private double perCore(double[] integral, RecordedTask task) {
		Span span = task.span();
		double mean = (integral[edge(span.endedAt())] - integral[edge(span.startedAt())])
				/ Math.max(1, span.runNanos());
		Background background = this.recording.backgroundAt(span.startedAt());
		return (mean + background.foreignCores()) / background.cores();
	}

	/** Integrates the sum of the running tasks' weights up to each edge. */
	private double[] integrate(ToDoubleFunction<RecordedTask> weight) {
		double[] changes = new double[this.edges.length];
		for (RecordedTask task : this.recording.tasks) {
			changes[edge(task.span().startedAt())] += weight.applyAsDouble(task);
			changes[edge(task.span().endedAt())] -= weight.applyAsDouble(task);
		}
		double[] integral = new double[this.edges.length];
		double sum = 0;
		for (int i = 1; i < this.edges.length; i++) {
			sum += changes[i - 1];
			integral[i] = integral[i - 1] + sum * (this.edges[i] - this.edges[i - 1]);
		}
		return integral;
	}

	private int edge(long time) {
		return Arrays.binarySearch(this.edges, time);
	}

}
