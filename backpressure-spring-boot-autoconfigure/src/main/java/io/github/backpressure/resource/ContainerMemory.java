package io.github.backpressure.resource;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

import io.github.backpressure.internal.support.Loads;

/**
 * The memory of one control group. Page cache does not count as used: it grows to the
 * limit, and the kernel takes it back on demand.
 */
record ContainerMemory(Path path, String limitFile, String usageFile, String statPrefix) {

	/** Version 1 writes "no limit" as a number near 2^63. */
	private static final double NO_LIMIT = 0x1p62;

	/** The used part of the group's limit, or of a parent's if that is fuller. */
	static Optional<DoubleSupplier> load(Cgroups cgroups) {
		Stream<ContainerMemory> v1 = cgroups.v1("memory")
			.stream()
			.map((path) -> new ContainerMemory(path, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"));
		Stream<ContainerMemory> v2 = cgroups.v2()
			.stream()
			.map((path) -> new ContainerMemory(path, "memory.max", "memory.current", ""));
		List<ContainerMemory> limited = Stream.concat(v1, v2).filter((group) -> group.limit() < NO_LIMIT).toList();
		return limited.isEmpty() ? Optional.empty() : Optional
			.of(() -> limited.stream().mapToDouble(ContainerMemory::usedPart).reduce(Double.NaN, Loads::higher));
	}

	private double limit() {
		double own = SystemFiles.number(this.path.resolve(this.limitFile), 0);
		// Version 1 also states the tightest limit of all parents, mounted or not.
		double inherited = SystemFiles.numberAfter(stat(), "hierarchical_memory_limit ");
		return (Double.isNaN(own) || inherited < own) ? inherited : own;
	}

	private List<String> stat() {
		return SystemFiles.lines(this.path.resolve("memory.stat"));
	}

	private double usedPart() {
		List<String> stat = stat();
		double cache = SystemFiles.numberAfter(stat, this.statPrefix + "inactive_file ")
				+ SystemFiles.numberAfter(stat, this.statPrefix + "active_file ");
		return Math.max(0, SystemFiles.number(this.path.resolve(this.usageFile), 0) - cache) / limit();
	}

}
