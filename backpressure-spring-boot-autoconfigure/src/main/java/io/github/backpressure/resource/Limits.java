package io.github.backpressure.resource;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** The process's limits outside the heap. */
final class Limits {

	final long maxOpenFiles;

	private final long maxDirectBytes;

	private final List<BufferPoolMXBean> direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)
		.stream()
		.filter((pool) -> pool.getName().equals("direct"))
		.toList();

	Limits(Counters counters) {
		long files = counters.maxOpenFiles();
		long bytes = counters.maxDirectBytes();
		this.maxOpenFiles = (files > 0) ? files : Long.MAX_VALUE;
		this.maxDirectBytes = (bytes > 0) ? bytes : Runtime.getRuntime().maxMemory();
	}

	double directMemoryLoad() {
		return this.direct.isEmpty() ? 0 : (double) this.direct.get(0).getTotalCapacity() / this.maxDirectBytes;
	}

}
