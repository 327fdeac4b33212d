package io.github.backpressure.resource;

import java.nio.file.Path;
import java.util.List;

/** The monitors that every sampler has. None of them blocks. */
final class BuiltInMonitors {

	private BuiltInMonitors() {
	}

	static List<ResourceMonitor> of(Machine machine, Path root) {
		return List.of(new CpuMonitor(machine), new HeapMonitor(machine), new LoadAverageMonitor(root));
	}

}
