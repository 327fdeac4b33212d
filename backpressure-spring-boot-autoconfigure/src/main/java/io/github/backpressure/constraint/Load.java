package io.github.backpressure.constraint;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

import io.github.backpressure.resource.Readings;

/**
 * What one task takes while it runs. Whatever is left unstated is learned.
 *
 * @param cores the CPU that it keeps busy, such as 0.1 or 2; {@code NaN} if unstated
 * @param heapBytes the most heap that it holds at once; -1 if unstated
 * @param resources the load that it adds to other resources, by name
 */
public record Load(double cores, long heapBytes, Map<String, Double> resources) {

	/** The load of which nothing is stated. */
	public static final Load NONE = new Load(Double.NaN, -1, Map.of());

	public Load {
		if (cores < 0 || Double.isInfinite(cores)) {
			throw new IllegalArgumentException("A task's cores must be zero or more, but are " + cores);
		}
		if (heapBytes < -1) {
			throw new IllegalArgumentException("A task's heap must be zero or more bytes, but is " + heapBytes);
		}
		resources = resources.isEmpty() ? Map.of() : checked(resources);
	}

	private static Map<String, Double> checked(Map<String, Double> resources) {
		Map<String, Double> checked = new HashMap<>();
		resources.forEach((resource, load) -> {
			String name = resource.toLowerCase(Locale.ROOT);
			if (name.equals(Readings.CPU) || name.equals(Readings.HEAP)) {
				throw new IllegalArgumentException(
						"State '" + name + "' in its own unit: cores for cpu, bytes for heap");
			}
			if (!(load >= 0 && load <= 1)) {
				throw new IllegalArgumentException(
						"A task's load on '" + resource + "' must be between 0 and 1, but is " + load);
			}
			checked.put(name, load);
		});
		return Map.copyOf(checked);
	}

	public Load withCores(double cores) {
		return new Load(cores, this.heapBytes, this.resources);
	}

	public Load withHeapBytes(long heapBytes) {
		if (heapBytes < 0) {
			throw new IllegalArgumentException("A task's heap must be zero or more bytes, but is " + heapBytes);
		}
		return new Load(this.cores, heapBytes, this.resources);
	}

	/** Returns this load with the given share, from 0 to 1, of a monitored resource. */
	public Load with(String resource, double load) {
		Map<String, Double> resources = new HashMap<>(this.resources);
		resources.put(resource.toLowerCase(Locale.ROOT), load);
		return new Load(this.cores, this.heapBytes, resources);
	}

	/** Returns whether the cores are stated, and not left to be learned. */
	public boolean statesCores() {
		return !Double.isNaN(this.cores);
	}

	/** Returns whether the heap is stated, and not left to be learned. */
	public boolean statesHeap() {
		return this.heapBytes >= 0;
	}

}
