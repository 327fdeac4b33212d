package io.github.backpressure.resource;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;

/** The process's limits outside the heap. */
final class Limits {

	final long maxOpenFiles;

	private final long maxDirectBytes;

	private final List<BufferPoolMXBean> direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)
		.stream()
		.filter((pool) -> pool.getName().equals("direct"))
		.toList();

	Limits() {
		long files = (Counters.PRESENT
				&& ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix)
						? unix.getMaxFileDescriptorCount() : 0;
		long bytes = Counters.PRESENT ? directMemoryOption() : 0;
		this.maxOpenFiles = (files > 0) ? files : Long.MAX_VALUE;
		this.maxDirectBytes = (bytes > 0) ? bytes : Runtime.getRuntime().maxMemory();
	}

	/** Returns {@code -XX:MaxDirectMemorySize}, or 0 if it is not set. */
	private static long directMemoryOption() {
		try {
			HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
			return (options != null) ? Long.parseLong(options.getVMOption("MaxDirectMemorySize").getValue()) : 0;
		}
		catch (IllegalArgumentException ex) {
			// Only HotSpot tells its options.
			return 0;
		}
	}

	double directMemoryLoad() {
		return this.direct.isEmpty() ? 0 : (double) this.direct.get(0).getTotalCapacity() / this.maxDirectBytes;
	}

}
