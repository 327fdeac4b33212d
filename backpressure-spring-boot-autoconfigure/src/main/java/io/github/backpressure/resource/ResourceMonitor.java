package io.github.backpressure.resource;

import java.util.Map;
import java.util.Set;

/**
 * Reports the load of one or more resources. A monitor may be slow, hang or throw: its
 * resources then count as unavailable and hold nothing back.
 */
@FunctionalInterface
public interface ResourceMonitor {

	/**
	 * Returns the load by resource name, 0 for idle and 1 for full. Names match in any
	 * letter case. {@code NaN} or a negative load means unavailable.
	 */
	Map<String, Double> loads();

	/**
	 * Returns the names that are known before the first reading, so that a threshold on
	 * one of them is accepted even while {@link #loads()} fails.
	 */
	default Set<String> resources() {
		return Set.of();
	}

}
