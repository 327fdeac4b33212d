package io.github.backpressure.resource;

import java.util.Map;
import java.util.Set;

/**
 * The loads at one moment. Names are in lower case, and an unavailable resource reads
 * {@code NaN}.
 *
 * @param nanoTime when they were taken, on the {@link Machine}'s clock
 * @param latest the last reading of each resource
 * @param smoothed the time-weighted average of each resource's recent readings
 * @param overridden the built-in resources that an application's monitor reports instead
 */
public record Readings(long nanoTime, Map<String, Double> latest, Map<String, Double> smoothed,
		Set<String> overridden) {

	/** The name of the process's use of the CPU that it may use. */
	public static final String CPU = "cpu";

	/** The name of the live part of the maximum heap. */
	public static final String HEAP = "heap";

	/**
	 * The name of the part of a pool's connections that tasks hold. Each gate counts them
	 * itself, so they are not among the readings.
	 */
	public static final String CONNECTIONS = "connections";

	/** Returns the last reading of a resource, or {@code NaN}. */
	public double latest(String resource) {
		return this.latest.getOrDefault(resource, Double.NaN);
	}

	/** Returns the smoothed load of a resource, or {@code NaN}. */
	public double smoothed(String resource) {
		return this.smoothed.getOrDefault(resource, Double.NaN);
	}

}
