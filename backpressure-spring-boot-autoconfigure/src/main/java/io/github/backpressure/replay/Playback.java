package io.github.backpressure.replay;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.replay.Recording.Background;
import io.github.backpressure.replay.Recording.RecordedQueue;
import io.github.backpressure.resource.Readings;

/**
 * Feeds a recording to a simulation, once. One queue has new settings, and the others run
 * beside it as they were, because they took from the same cores and heap.
 */
final class Playback {

	/** The time between the load events of a recording. */
	private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	/** A replay gives up once no task has arrived or run for this long. */
	private static final long STALL_NANOS = TimeUnit.MINUTES.toNanos(1);

	private static final long LIMIT_NANOS = 2 * RecordingReader.MAX_SPAN.toNanos();

	private final Recording recording;

	private final long origin;

	private final long length;

	private final Contention contention;

	private final Map<String, NavigableMap<Long, Reading>> outsideLoads = new HashMap<>();

	private final Map<String, SimulatedQueue> queues = new HashMap<>();

	private final SimulatedMachine machine;

	private final Simulation simulation;

	private final History history = new History();

	private long busyAt;

	Playback(Recording recording) {
		this.recording = recording;
		this.origin = recording.start();
		this.length = recording.end() - this.origin;
		this.contention = new Contention(recording);
		for (RecordedQueue queue : recording.queues.values()) {
			queue.history.readings.forEach((resource,
					series) -> this.outsideLoads.computeIfAbsent(resource, (name) -> new TreeMap<>()).putAll(series));
		}
		this.outsideLoads.remove(Readings.CPU);
		this.outsideLoads.remove(Readings.HEAP);
		this.outsideLoads.remove(Readings.CONNECTIONS);
		Background first = recording.backgroundAt(this.origin);
		this.machine = new SimulatedMachine(first.cores(), first.maxHeap());
		followBackground();
		this.simulation = new Simulation(this.machine, this::outsideLoads);
	}

	/** Returns what the queue would have done. */
	History run(RecordedQueue subject, QueueSettings settings, ConstraintStrategyFactory strategy) {
		SimulatedQueue queue = this.simulation.queue(subject.name, settings, strategy);
		this.queues.put(subject.name, queue);
		this.recording.queues.forEach((name, other) -> this.queues.computeIfAbsent(name, (key) -> asRecorded(other)));
		queue.onEnd((run) -> this.history.spans
			.add(new Span(this.origin + run.submittedAt, this.origin + run.startedAt, this.origin + run.endedAt)));
		submitNext(this.recording.tasks.stream()
			.sorted(Comparator.comparingLong((task) -> task.span().submittedAt()))
			.iterator());
		this.simulation.every(INTERVAL_NANOS, () -> {
			followBackground();
			observe(queue, settings);
		});
		int tasks = subject.history.spans.size();
		this.simulation.runUntil(() -> this.history.spans.size() == tasks || hasStalled(), LIMIT_NANOS);
		return this.history;
	}

	/** Returns the peak of live data, as a fraction of the heap. */
	double peakHeap() {
		return this.machine.peakLive();
	}

	private SimulatedQueue asRecorded(RecordedQueue queue) {
		return this.simulation.queue(queue.name, queue.settings.build(),
				ConstraintStrategies.builtIn().getOrDefault(queue.strategy, ConstraintStrategies.predictive()));
	}

	/** Submits one task at a time, so that only the backlog's jobs take memory. */
	private void submitNext(Iterator<RecordedTask> tasks) {
		if (tasks.hasNext()) {
			RecordedTask task = tasks.next();
			this.simulation.at(task.span().submittedAt() - this.origin, () -> {
				Objects.requireNonNull(this.queues.get(task.queue()))
					.submit(task.toJob(this.contention.blockedNanos(task)));
				submitNext(tasks);
			});
		}
	}

	private void followBackground() {
		Background background = this.recording.backgroundAt(this.origin + this.machine.nanoTime());
		this.machine.setForeignCores(background.foreignCores());
		this.machine.setBaseHeap(background.baseHeap());
	}

	/** Resources read idle after the recording, so a last high load cannot stall. */
	private Map<String, Double> outsideLoads() {
		long now = this.machine.nanoTime();
		Map<String, Double> loads = new HashMap<>();
		this.outsideLoads.forEach((resource, series) -> {
			Reading last = Objects.requireNonNullElse(series.floorEntry(this.origin + now), series.firstEntry())
				.getValue();
			loads.put(resource, (now <= this.length) ? last.measured() : 0);
		});
		return loads;
	}

	private void observe(SimulatedQueue queue, QueueSettings settings) {
		if (queue.queued() + queue.running() == 0) {
			return;
		}
		AdmissionSnapshot snapshot = queue.gate.snapshot();
		settings.thresholds().forEach((resource, threshold) -> {
			Double measured = snapshot.measured().get(resource);
			if (measured != null) {
				this.history.add(resource, new Reading(this.origin + this.machine.nanoTime(), measured,
						snapshot.predicted().getOrDefault(resource, Double.NaN), threshold));
			}
		});
	}

	private boolean hasStalled() {
		long now = this.machine.nanoTime();
		if (now <= this.length || this.queues.values().stream().anyMatch((queue) -> queue.running() > 0)) {
			this.busyAt = now;
		}
		return now - this.busyAt > STALL_NANOS;
	}

}
