package io.github.backpressure.constraint;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The models of the monitored resources, by name. */
final class ResourceModels {

	private final Map<String, ResourceModel> models = new ConcurrentHashMap<>();

	ResourceModel of(String resource) {
		return this.models.computeIfAbsent(resource, ResourceModel::new);
	}

	List<LearnedState.Scaling> scalings() {
		return new TreeMap<>(this.models).values().stream().map(ResourceModel::scaling).toList();
	}

}
