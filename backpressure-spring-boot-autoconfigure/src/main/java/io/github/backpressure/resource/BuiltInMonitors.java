package io.github.backpressure.resource;

import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

import io.github.backpressure.internal.support.RateLimitedLogger;

/**
 * The monitors that every sampler has, as far as the system has figures for them. They
 * never block and their names are fixed, so they are spared the cost of a
 * {@link MonitorGuard}. Not thread-safe.
 */
final class BuiltInMonitors {

	/** Names that only some systems report, but that are valid on all. */
	static final List<String> OPTIONAL = List.of("cpu-pressure", "memory-pressure", "io-pressure", "container-memory");

	/**
	 * The kernel's averages move slowly, and reading files is costly for an idle process.
	 */
	private static final Duration AVERAGES_PERIOD = Duration.ofSeconds(5);

	private static final Duration MEMORY_PERIOD = Duration.ofSeconds(2);

	private final Map<String, DoubleSupplier> monitors = new LinkedHashMap<>();

	private final RateLimitedLogger failures = RateLimitedLogger.once(BuiltInMonitors.class);

	/** Looks for the system's files under the given root. */
	BuiltInMonitors(Machine machine, Path root) {
		Cgroups cgroups = new Cgroups(root);
		this.monitors.put(Readings.CPU, new CpuMonitor(machine)::load);
		this.monitors.put(Readings.HEAP, new HeapMonitor(machine)::load);
		addCached("load-average", KernelAverages.loadAverage(root), AVERAGES_PERIOD, machine);
		for (String kind : List.of("cpu", "memory", "io")) {
			KernelAverages.pressureStall(root, cgroups, kind)
				.ifPresent((load) -> addCached(kind + "-pressure", load, AVERAGES_PERIOD, machine));
		}
		ContainerMemory.load(cgroups).ifPresent((load) -> addCached("container-memory", load, MEMORY_PERIOD, machine));
	}

	private void addCached(String resource, DoubleSupplier load, Duration period, Machine machine) {
		ResourceMonitor cached = new CachingMonitor(() -> Map.of(resource, load.getAsDouble()), period,
				machine::nanoTime);
		this.monitors.put(resource, () -> cached.loads().getOrDefault(resource, Double.NaN));
	}

	/** Returns a new map of the loads now. */
	Map<String, Double> read() {
		Map<String, Double> loads = new LinkedHashMap<>();
		this.monitors.forEach((resource, monitor) -> {
			try {
				loads.put(resource, monitor.getAsDouble());
			}
			catch (RuntimeException ex) {
				loads.put(resource, Double.NaN);
				this.failures.log(Level.WARNING,
						() -> "Cannot read " + resource + ", which holds no work back meanwhile", ex);
			}
		});
		return loads;
	}

	/** Returns a new map in which every resource is unavailable. */
	Map<String, Double> unavailable() {
		Map<String, Double> loads = new LinkedHashMap<>();
		this.monitors.forEach((resource, monitor) -> loads.put(resource, Double.NaN));
		return loads;
	}

}
