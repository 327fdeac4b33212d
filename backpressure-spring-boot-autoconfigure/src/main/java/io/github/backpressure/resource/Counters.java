package io.github.backpressure.resource;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.Map;

import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import org.jspecify.annotations.Nullable;

/**
 * The counters that only {@code com.sun.management} has. Each reads -1 where the runtime
 * lacks that module, whose types are then never loaded.
 */
class Counters {

	private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.management").isPresent();

	private static final @Nullable MethodHandle TOTAL_ALLOCATED = PRESENT ? findTotalAllocated() : null;

	private final Object system = ManagementFactory.getOperatingSystemMXBean();

	private final Object threads = ManagementFactory.getThreadMXBean();

	long processCpuNanos() {
		return (PRESENT && this.system instanceof OperatingSystemMXBean extended) ? extended.getProcessCpuTime() : -1;
	}

	long allocatedBytes(Thread thread) {
		return (PRESENT && this.threads instanceof ThreadMXBean extended && extended.isThreadAllocatedMemorySupported())
				? extended.getThreadAllocatedBytes(thread.getId()) : -1;
	}

	long allocatedBytes() {
		if (TOTAL_ALLOCATED == null || !(this.threads instanceof ThreadMXBean extended)) {
			return -1;
		}
		try {
			return (long) TOTAL_ALLOCATED.invokeExact(extended);
		}
		catch (Throwable ex) {
			return -1;
		}
	}

	long maxOpenFiles() {
		return (PRESENT && this.system instanceof UnixOperatingSystemMXBean unix) ? unix.getMaxFileDescriptorCount()
				: -1;
	}

	/** Returns {@code -XX:MaxDirectMemorySize}, which is 0 if it is not set. */
	long maxDirectBytes() {
		try {
			HotSpotDiagnosticMXBean options = PRESENT
					? ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class) : null;
			return (options != null) ? Long.parseLong(options.getVMOption("MaxDirectMemorySize").getValue()) : -1;
		}
		catch (IllegalArgumentException ex) {
			// Only HotSpot tells its options.
			return -1;
		}
	}

	/** Returns the end of a collector's last collection, or null. */
	@Nullable CollectionEnd lastCollection(GarbageCollectorMXBean collector) {
		GcInfo info = (PRESENT && collector instanceof com.sun.management.GarbageCollectorMXBean extended)
				? extended.getLastGcInfo() : null;
		return (info != null) ? new CollectionEnd(info.getEndTime(), info.getMemoryUsageAfterGc()) : null;
	}

	private static @Nullable MethodHandle findTotalAllocated() {
		try {
			return MethodHandles.publicLookup()
				.findVirtual(ThreadMXBean.class, "getTotalThreadAllocatedBytes", MethodType.methodType(long.class));
		}
		catch (ReflectiveOperationException ex) {
			return null;
		}
	}

	/**
	 * The end of a collection.
	 *
	 * @param millis when it was, on a clock that all collectors share
	 * @param pools the use of each memory pool, on the heap or not
	 */
	record CollectionEnd(long millis, Map<String, MemoryUsage> pools) {
	}

}
