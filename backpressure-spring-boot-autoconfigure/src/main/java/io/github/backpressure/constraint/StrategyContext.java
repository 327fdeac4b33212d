package io.github.backpressure.constraint;

import io.github.backpressure.resource.Machine;

/**
 * What a strategy may draw on. The built-in strategies need the one that a queue makes.
 */
public class StrategyContext {

	private final String queueName;

	private final Machine machine;

	private final TaskTracker tracker;

	protected StrategyContext(String queueName, Machine machine, TaskTracker tracker) {
		this.queueName = queueName;
		this.machine = machine;
		this.tracker = tracker;
	}

	/** Returns the name of the queue that the strategy is for. */
	public String queueName() {
		return this.queueName;
	}

	/** Returns the clock and raw counters, which a replay simulates. */
	public Machine machine() {
		return this.machine;
	}

	/** Returns the tracker of the running tasks of all queues. */
	public TaskTracker tracker() {
		return this.tracker;
	}

}
