package io.github.backpressure.resource;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The monitors that every sampler has. None of them blocks. */
final class BuiltInMonitors {

	/** Names that only some systems report, but that are valid on all. */
	static final List<String> OPTIONAL = Stream
		.concat(PressureMonitor.NAMES.stream(), Stream.of(ContainerMemoryMonitor.NAME))
		.toList();

	/** The kernel's averages move slowly, and reading files is most of the idle cost. */
	private static final Duration AVERAGES_PERIOD = Duration.ofSeconds(5);

	private static final Duration MEMORY_PERIOD = Duration.ofSeconds(2);

	private BuiltInMonitors() {
	}

	/** Returns those that the system under the given root has figures for. */
	static List<ResourceMonitor> of(Machine machine, Path root) {
		Cgroups cgroups = new Cgroups(root);
		return Stream
			.of(new CpuMonitor(machine), new HeapMonitor(machine),
					new CachingMonitor(new LoadAverageMonitor(root), AVERAGES_PERIOD, machine::nanoTime),
					new CachingMonitor(new PressureMonitor(root, cgroups), AVERAGES_PERIOD, machine::nanoTime),
					new CachingMonitor(new ContainerMemoryMonitor(cgroups), MEMORY_PERIOD, machine::nanoTime))
			.filter((monitor) -> !monitor.resources().isEmpty())
			.toList();
	}

}
