package io.github.backpressure.constraint;

import io.github.backpressure.resource.Machine;

/** What a strategy may draw on. */
public final class StrategyContext {

	final SharedState shared;

	private final String queueName;

	StrategyContext(SharedState shared, String queueName) {
		this.shared = shared;
		this.queueName = queueName;
	}

	/** Returns the name of the queue that the strategy is for. */
	public String queueName() {
		return this.queueName;
	}

	/** Returns the clock and raw counters, which a replay simulates. */
	public Machine machine() {
		return this.shared.machine();
	}

	/** Returns the tracker of the running tasks of all queues. */
	public TaskTracker tracker() {
		return this.shared.tracker();
	}

}
