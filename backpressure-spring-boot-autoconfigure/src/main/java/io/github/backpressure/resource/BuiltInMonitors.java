package io.github.backpressure.resource;

import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

import io.github.backpressure.internal.RateLimitedLogger;

/**
 * The monitors that every sampler has, as far as the system has figures for them. They
 * never block and their names are fixed, so they are spared the cost of a
 * {@link MonitorGuard}. Not thread-safe.
 */
final class BuiltInMonitors {

	/** Names that only some systems report, but that are valid on all. */
	static final List<String> OPTIONAL = Stream
		.concat(PressureStallMonitor.NAMES.stream(), Stream.of(ContainerMemoryMonitor.NAME))
		.toList();

	/**
	 * The kernel's averages move slowly, and reading files is costly for an idle process.
	 */
	private static final Duration AVERAGES_PERIOD = Duration.ofSeconds(5);

	private static final Duration MEMORY_PERIOD = Duration.ofSeconds(2);

	private final List<ResourceMonitor> monitors;

	private final RateLimitedLogger failures = RateLimitedLogger.once(BuiltInMonitors.class);

	/** Looks for the system's files under the given root. */
	BuiltInMonitors(Machine machine, Path root) {
		Cgroups cgroups = new Cgroups(root);
		this.monitors = Stream
			.of(new CpuMonitor(machine), new HeapMonitor(machine),
					new CachingMonitor(new LoadAverageMonitor(root), AVERAGES_PERIOD, machine::nanoTime),
					new CachingMonitor(new PressureStallMonitor(root, cgroups), AVERAGES_PERIOD, machine::nanoTime),
					new CachingMonitor(new ContainerMemoryMonitor(cgroups), MEMORY_PERIOD, machine::nanoTime))
			.filter((monitor) -> !monitor.resources().isEmpty())
			.toList();
	}

	/** Returns a new map of the loads now. */
	Map<String, Double> read() {
		Map<String, Double> loads = new LinkedHashMap<>();
		// An idle JVM interprets this code, and there iterators cost more than the
		// readings.
		BiConsumer<String, Double> put = loads::put;
		for (ResourceMonitor monitor : this.monitors) {
			try {
				monitor.loads().forEach(put);
			}
			catch (RuntimeException ex) {
				markUnavailable(monitor, loads);
				this.failures.log(Level.WARNING,
						() -> "Cannot read " + monitor.resources() + ", which holds no work back meanwhile", ex);
			}
		}
		return loads;
	}

	/** Returns a new map in which every resource is unavailable. */
	Map<String, Double> unavailable() {
		Map<String, Double> loads = new LinkedHashMap<>();
		this.monitors.forEach((monitor) -> markUnavailable(monitor, loads));
		return loads;
	}

	private static void markUnavailable(ResourceMonitor monitor, Map<String, Double> loads) {
		monitor.resources().forEach((resource) -> loads.put(resource, Double.NaN));
	}

}
