package io.github.backpressure.constraint;

import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.ResourceSampler;

/** What the gates of one admission have in common. */
record SharedState(ResourceSampler sampler, LoadPredictor predictor, TaskTracker tracker, Budget budget,
		ResourceModels models) {

	Machine machine() {
		return this.sampler.machine();
	}

	long nanoTime() {
		return machine().nanoTime();
	}

}
