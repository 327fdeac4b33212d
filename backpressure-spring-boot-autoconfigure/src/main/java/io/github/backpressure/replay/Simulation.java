package io.github.backpressure.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategyFactory;
import io.github.backpressure.resource.ResourceMonitor;
import io.github.backpressure.resource.ResourceSampler;

/** Runs real gates and a real sampler on a simulated machine, event by event. */
final class Simulation {

	final SimulatedMachine machine;

	final Admission admission;

	private final List<SimulatedQueue> queues = new ArrayList<>();

	private final PriorityQueue<Action> actions = new PriorityQueue<>(
			Comparator.comparingLong(Action::at).thenComparingLong(Action::sequence));

	private long scheduled;

	/**
	 * Creates a simulation at time 0.
	 * @param machine the machine
	 * @param monitor reports resources besides the CPU and the heap
	 */
	Simulation(SimulatedMachine machine, ResourceMonitor monitor) {
		this.machine = machine;
		ResourceSampler sampler = ResourceSampler.builder()
			.machine(machine)
			.monitor("simulated", monitor)
			.monitorExecutor(Runnable::run)
			.build();
		this.admission = Admission.builder(sampler).build();
		every(ResourceSampler.PERIOD.toNanos(), sampler::sample);
	}

	SimulatedQueue queue(String name, QueueSettings settings, ConstraintStrategyFactory strategy) {
		SimulatedQueue queue = new SimulatedQueue(this.machine, settings,
				this.admission.gate(name, settings, "simulated", strategy));
		this.queues.add(queue);
		return queue;
	}

	void at(long nanoTime, Runnable action) {
		this.actions.add(new Action(nanoTime, this.scheduled++, action));
	}

	/** Runs an action now, and then at every interval. */
	void every(long intervalNanos, Runnable action) {
		repeat(this.machine.nanoTime(), intervalNanos, action);
	}

	private void repeat(long nanoTime, long intervalNanos, Runnable action) {
		at(nanoTime, () -> {
			action.run();
			repeat(nanoTime + intervalNanos, intervalNanos, action);
		});
	}

	/** Runs until the condition holds, or else to the limit; true if it holds. */
	boolean runUntil(BooleanSupplier condition, long limit) {
		while (true) {
			long now = this.machine.nanoTime();
			while (this.actions.element().at() <= now) {
				this.actions.remove().action().run();
			}
			this.queues.forEach(SimulatedQueue::dispatch);
			if (condition.getAsBoolean() || now >= limit) {
				return condition.getAsBoolean();
			}
			long next = Math.min(limit, this.actions.element().at());
			for (SimulatedQueue queue : this.queues) {
				next = Math.min(next, queue.judgeAt());
			}
			this.machine.advance(Math.max(0, Math.min(next - now, this.machine.nanosToNextEvent())));
		}
	}

	private record Action(long at, long sequence, Runnable action) {
	}

}
