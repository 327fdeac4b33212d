package io.github.backpressure.resource;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.MemoryUsage;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * The counters that only {@code com.sun.management} has. This class reads -1 for each;
 * the subclass is loaded only where the runtime has that module.
 */
class Counters {

	long processCpuNanos() {
		return -1;
	}

	long allocatedBytes(Thread thread) {
		return -1;
	}

	long allocatedBytes() {
		return -1;
	}

	/** Returns the end of a collector's last collection, or null. */
	@Nullable CollectionEnd lastCollection(GarbageCollectorMXBean collector) {
		return null;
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
