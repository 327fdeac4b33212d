package io.github.backpressure.resource;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.github.backpressure.internal.Loads;

/**
 * The used part of the control group's memory limit, or of a parent's if that is fuller.
 * Page cache is left out: it grows to the limit, and the kernel takes it back on demand.
 */
final class ContainerMemoryMonitor implements ResourceMonitor {

	static final String NAME = "container-memory";

	/** Version 1 writes "no limit" as a number near 2^63. */
	private static final double NO_LIMIT = 0x1p62;

	private final List<Group> groups;

	ContainerMemoryMonitor(Cgroups cgroups) {
		this.groups = Stream
			.concat(cgroups.v1("memory")
				.stream()
				.map((path) -> new Group(path, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")),
					cgroups.v2().stream().map((path) -> new Group(path, "memory.max", "memory.current", "")))
			.filter((group) -> group.limit() < NO_LIMIT)
			.toList();
	}

	@Override
	public Map<String, Double> loads() {
		double load = Double.NaN;
		for (Group group : this.groups) {
			load = Loads.higher(load, group.load());
		}
		return Map.of(NAME, load);
	}

	@Override
	public Set<String> resources() {
		return this.groups.isEmpty() ? Set.of() : Set.of(NAME);
	}

	private record Group(Path path, String limitFile, String usageFile, String statPrefix) {

		double limit() {
			double own = SystemFiles.number(this.path.resolve(this.limitFile), 0);
			// Version 1 also states the tightest limit of all parents, mounted or not.
			double inherited = SystemFiles.numberAfter(stat(), "hierarchical_memory_limit ");
			return (Double.isNaN(own) || inherited < own) ? inherited : own;
		}

		private List<String> stat() {
			return SystemFiles.lines(this.path.resolve("memory.stat"));
		}

		double load() {
			List<String> stat = stat();
			double cache = SystemFiles.numberAfter(stat, this.statPrefix + "inactive_file ")
					+ SystemFiles.numberAfter(stat, this.statPrefix + "active_file ");
			return Math.max(0, SystemFiles.number(this.path.resolve(this.usageFile), 0) - cache) / limit();
		}

	}

}
