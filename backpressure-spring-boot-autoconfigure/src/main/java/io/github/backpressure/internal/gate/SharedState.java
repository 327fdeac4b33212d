package io.github.backpressure.internal.gate;

import java.util.Map;

import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.ResourceSampler;

/** What the gates of one admission have in common. */
record SharedState(ResourceSampler sampler, LoadPredictor predictor, TaskTracker tracker, Budget budget,
		Map<String, ResourceModel> models) {

	ResourceModel model(String resource) {
		return this.models.computeIfAbsent(resource, ResourceModel::new);
	}

	Machine machine() {
		return this.sampler.machine();
	}

	long nanoTime() {
		return machine().nanoTime();
	}

}
