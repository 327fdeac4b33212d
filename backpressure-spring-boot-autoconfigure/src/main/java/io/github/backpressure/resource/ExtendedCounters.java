package io.github.backpressure.resource;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.OperatingSystemMXBean;
import java.lang.management.ThreadMXBean;

import com.sun.management.GcInfo;
import org.jspecify.annotations.Nullable;

/** Reads the counters of {@code com.sun.management}. */
final class ExtendedCounters extends Counters {

	private static final @Nullable MethodHandle TOTAL_ALLOCATED = findTotalAllocated();

	private final OperatingSystemMXBean system = ManagementFactory.getOperatingSystemMXBean();

	private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

	@Override
	long processCpuNanos() {
		return (this.system instanceof com.sun.management.OperatingSystemMXBean extended) ? extended.getProcessCpuTime()
				: -1;
	}

	@Override
	long allocatedBytes(Thread thread) {
		return (this.threads instanceof com.sun.management.ThreadMXBean extended
				&& extended.isThreadAllocatedMemorySupported()) ? extended.getThreadAllocatedBytes(thread.getId()) : -1;
	}

	@Override
	long allocatedBytes() {
		if (TOTAL_ALLOCATED == null || !(this.threads instanceof com.sun.management.ThreadMXBean extended)) {
			return -1;
		}
		try {
			return (long) TOTAL_ALLOCATED.invokeExact(extended);
		}
		catch (Throwable ex) {
			return -1;
		}
	}

	@Override
	@Nullable CollectionEnd lastCollection(GarbageCollectorMXBean collector) {
		GcInfo info = (collector instanceof com.sun.management.GarbageCollectorMXBean extended)
				? extended.getLastGcInfo() : null;
		return (info != null) ? new CollectionEnd(info.getEndTime(), info.getMemoryUsageAfterGc()) : null;
	}

	private static @Nullable MethodHandle findTotalAllocated() {
		try {
			return MethodHandles.publicLookup()
				.findVirtual(com.sun.management.ThreadMXBean.class, "getTotalThreadAllocatedBytes",
						MethodType.methodType(long.class));
		}
		catch (ReflectiveOperationException ex) {
			return null;
		}
	}

}
