package io.github.backpressure.resource;

import java.util.Map;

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

}
