package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.StrategyContext;

/** The context that a gate gives its strategy. The predictive one looks behind it. */
final class GateContext extends StrategyContext {

	final SharedState shared;

	GateContext(SharedState shared, String queueName) {
		super(queueName, shared.machine(), shared.tracker());
		this.shared = shared;
	}

}
