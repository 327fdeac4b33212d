package io.github.backpressure.resource;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Linux's pressure stall figures: the part of the last ten seconds in which some task
 * waited for the CPU, memory or I/O. They are the control group's where it has its own.
 */
final class PressureStallMonitor implements ResourceMonitor {

	static final List<String> NAMES = List.of("cpu-pressure", "memory-pressure", "io-pressure");

	private final Map<String, Path> files = new LinkedHashMap<>();

	PressureStallMonitor(Path root, Cgroups cgroups) {
		for (String name : NAMES) {
			String kind = name.substring(0, name.indexOf('-'));
			// A kernel with the figures switched off has the files, and fails to read
			// them.
			Stream
				.concat(cgroups.v2().stream().limit(1).map((group) -> group.resolve(kind + ".pressure")),
						Stream.of(root.resolve("proc/pressure/" + kind)))
				.filter((file) -> !Double.isNaN(read(file)))
				.findFirst()
				.ifPresent((file) -> this.files.put(name, file));
		}
	}

	@Override
	public Map<String, Double> loads() {
		Map<String, Double> loads = new LinkedHashMap<>();
		this.files.forEach((name, file) -> loads.put(name, read(file)));
		return loads;
	}

	@Override
	public Set<String> resources() {
		return this.files.keySet();
	}

	private static double read(Path file) {
		return SystemFiles.numberAfter(SystemFiles.lines(file), "some avg10=") / 100;
	}

}
