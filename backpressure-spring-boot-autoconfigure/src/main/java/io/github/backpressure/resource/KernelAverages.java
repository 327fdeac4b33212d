package io.github.backpressure.resource;

import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/** The averages of load that the operating system keeps. */
final class KernelAverages {

	private KernelAverages() {
	}

	/** The system's one-minute load average for each of its cores. */
	static DoubleSupplier loadAverage(Path root) {
		OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();
		// The average is the host's even in a container, so the cores must be too.
		long hostCores = SystemFiles.lines(root.resolve("proc/stat"))
			.stream()
			.filter((line) -> line.startsWith("cpu") && !line.startsWith("cpu "))
			.count();
		long cores = (hostCores > 0) ? hostCores : system.getAvailableProcessors();
		return () -> system.getSystemLoadAverage() / cores;
	}

	/**
	 * Linux's pressure stall figure: the part of the last ten seconds in which some task
	 * waited for the CPU, memory or I/O. It is the control group's where that has its
	 * own.
	 */
	static Optional<DoubleSupplier> pressureStall(Path root, Cgroups cgroups, String kind) {
		// A kernel with the figures switched off has the files, and fails to read them.
		return Stream
			.concat(cgroups.v2().stream().limit(1).map((group) -> group.resolve(kind + ".pressure")),
					Stream.of(root.resolve("proc/pressure/" + kind)))
			.filter((file) -> !Double.isNaN(stalled(file)))
			.findFirst()
			.map((file) -> () -> stalled(file));
	}

	private static double stalled(Path file) {
		return SystemFiles.numberAfter(SystemFiles.lines(file), "some avg10=") / 100;
	}

}
