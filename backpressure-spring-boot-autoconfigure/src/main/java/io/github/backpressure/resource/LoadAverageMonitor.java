package io.github.backpressure.resource;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** The system's one-minute load average for each of its cores. */
final class LoadAverageMonitor implements ResourceMonitor {

	private static final String NAME = "load-average";

	private final OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();

	private final long cores;

	LoadAverageMonitor(Path root) {
		// The average is the host's even in a container, so the cores must be too.
		long hostCores = SystemFiles.lines(root.resolve("proc/stat"))
			.stream()
			.filter((line) -> line.startsWith("cpu") && !line.startsWith("cpu "))
			.count();
		this.cores = (hostCores > 0) ? hostCores : this.system.getAvailableProcessors();
	}

	@Override
	public Map<String, Double> loads() {
		return Map.of(NAME, this.system.getSystemLoadAverage() / this.cores);
	}

	@Override
	public Set<String> resources() {
		return Set.of(NAME);
	}

}
