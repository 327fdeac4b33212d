package io.github.backpressure.internal.adapter.actuate;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

import io.github.backpressure.Queues;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** The read-only {@code queues} endpoint. It shows counts, never the work itself. */
@Endpoint(id = "queues")
public class QueuesEndpoint {

	private final Queues queues;

	public QueuesEndpoint(Queues queues) {
		this.queues = queues;
	}

	/** Returns the resources and every queue. */
	@ReadOperation
	public QueuesDescriptor queues() {
		Map<String, Double> available = new TreeMap<>();
		Set<String> unavailable = new TreeSet<>();
		this.queues.resources().forEach((resource, load) -> {
			if (load.isNaN()) {
				unavailable.add(resource);
			}
			else {
				available.put(resource, load);
			}
		});
		Map<String, QueueDescriptor> described = new LinkedHashMap<>();
		this.queues.all().forEach((queue) -> described.put(queue.name(), QueueDescriptor.of(queue)));
		return new QueuesDescriptor(available, unavailable, described);
	}

	/** Returns one queue, or null, which is a 404, for an unknown name. */
	@ReadOperation
	public @Nullable QueueDescriptor queue(@Selector String name) {
		return this.queues.find(name).map(QueueDescriptor::of).orElse(null);
	}

	/** The body of {@code /actuator/queues}. */
	public record QueuesDescriptor(Map<String, Double> resources, Set<String> unavailableResources,
			Map<String, QueueDescriptor> queues) implements OperationResponseBody {
	}

}
