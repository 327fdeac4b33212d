package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.ConstraintStrategies;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.replay.Job.Compute;
import io.github.backpressure.replay.Job.Wait;

import static org.assertj.core.api.Assertions.assertThat;

/** A simulation with a 1 GB heap, and the jobs that the admission tests share. */
final class Rig {

	static final long MS = 1_000_000;

	static final long SECOND = 1000 * MS;

	static final long HEAP = 1L << 30;

	final Map<String, Double> loads = new HashMap<>();

	final SimulatedMachine machine;

	final Simulation simulation;

	private final List<SimulatedQueue> queues = new ArrayList<>();

	Rig(double cores) {
		this.machine = new SimulatedMachine(cores, HEAP);
		this.machine.setBaseHeap(HEAP / 30);
		this.simulation = new Simulation(this.machine, () -> Map.copyOf(this.loads));
	}

	static Job computing(double millis) {
		return new Job("computing", new Compute((long) (millis * MS)));
	}

	static Job waiting(double millis) {
		return new Job("waiting", new Compute(20_000), new Wait((long) (millis * MS)));
	}

	static Job holding(double heapShare, double millis) {
		return new Job("holding", allocate(heapShare, 1), new Wait((long) (millis * MS)));
	}

	static Job holdingLate(double heapShare, double millis) {
		Wait wait = new Wait((long) (millis * MS));
		return new Job("late", new Compute(20_000), wait, allocate(heapShare, 1), wait);
	}

	/** Allocates at 10 GB a second. */
	static Compute allocate(double heapShare, double keep) {
		long bytes = (long) (heapShare * HEAP);
		return new Compute(bytes / 10, bytes, keep);
	}

	static List<Job> times(int count, Job job) {
		return Collections.nCopies(count, job);
	}

	static List<Job> times(int count, Supplier<Job> job) {
		return Stream.generate(job).limit(count).toList();
	}

	SimulatedQueue queue(QueueSettings.Builder settings, ConstraintStrategyFactory strategy) {
		SimulatedQueue queue = this.simulation.queue("queue" + this.queues.size(), settings.build(), strategy);
		this.queues.add(queue);
		return queue;
	}

	SimulatedQueue predictive() {
		return queue(QueueSettings.resourceConstraining(), ConstraintStrategies.predictive());
	}

	/** Returns a fixed pool: a gate without thresholds, whose minimum is its maximum. */
	SimulatedQueue pool(int size) {
		return queue(QueueSettings.elastic().minConcurrency(size).maxConcurrency(size),
				ConstraintStrategies.predictive());
	}

	/**
	 * Submits jobs at once, runs until all queues are idle, and returns the seconds
	 * taken.
	 */
	double run(SimulatedQueue queue, List<Job> jobs) {
		long start = this.machine.nanoTime();
		jobs.forEach(queue::submit);
		assertThat(this.simulation.runUntil(this::isIdle, start + 3600 * SECOND)).as("all jobs end").isTrue();
		return (this.machine.nanoTime() - start) / 1e9;
	}

	private boolean isIdle() {
		return this.queues.stream().allMatch((queue) -> queue.queued() + queue.running() == 0);
	}

	/** Keeps a backlog in the queue from now on. */
	void flood(SimulatedQueue queue, Supplier<Job> job) {
		times(300, job).forEach(queue::submit);
		queue.onEnd((run) -> queue.submit(job.get()));
	}

	void pass(double seconds) {
		this.simulation.runUntil(() -> false, this.machine.nanoTime() + (long) (seconds * SECOND));
	}

	/** Lets time pass, and returns how many jobs the queue ran at each 10 ms of it. */
	IntSummaryStatistics watch(SimulatedQueue queue, double seconds) {
		IntSummaryStatistics running = new IntSummaryStatistics();
		for (int i = 0; i < seconds * 100; i++) {
			pass(0.01);
			running.accept(queue.running());
		}
		return running;
	}

}
