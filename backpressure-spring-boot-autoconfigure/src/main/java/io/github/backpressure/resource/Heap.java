package io.github.backpressure.resource;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.resource.Machine.GarbageCollection;

/**
 * The heap's size and its last collection, on any collector.
 * <p>
 * ZGC and Shenandoah keep whatever is allocated while a cycle runs: with a fifth of the
 * heap live, a cycle can end with all of it in use. Their cycle counts as full only if
 * little was allocated since the last mark, which is the previous cycle seen over the
 * whole heap, or the request for this one. Young cycles set no mark, as they also end
 * while such a cycle runs.
 * <p>
 * The counts are cheap and a collection's details are not, so details are fetched, under
 * this object's lock, only for a collector whose count has moved.
 */
final class Heap {

	private static final Set<String> WHOLE_HEAP_COLLECTORS = Set.of("G1 Old Generation", "MarkSweepCompact",
			"PS MarkSweep", "ZGC Major Cycles", "global");

	/**
	 * A concurrent cycle that may have left more of the heap as new garbage is not full.
	 */
	private static final double MAX_FLOATING_GARBAGE = 0.05;

	private final Counters counters;

	private final Map<String, MemoryPoolMXBean> pools;

	private final GarbageCollectorMXBean[] collectors;

	private final @Nullable MemoryPoolMXBean eden;

	private final long max;

	private long[] counts;

	private long allocatedAtMark;

	private volatile @Nullable GarbageCollection last;

	Heap(Counters counters, List<MemoryPoolMXBean> pools, List<GarbageCollectorMXBean> collectors) {
		this.counters = counters;
		this.pools = pools.stream()
			.filter((pool) -> pool.getType() == MemoryType.HEAP)
			.collect(Collectors.toMap(MemoryPoolMXBean::getName, (pool) -> pool));
		// The beans left out count the pauses within a cycle, when garbage is still
		// there.
		this.collectors = collectors.stream()
			.filter((bean) -> !bean.getName().contains("Concurrent") && !bean.getName().contains("Pauses"))
			.toArray(GarbageCollectorMXBean[]::new);
		this.eden = pools.stream().filter((pool) -> pool.getName().endsWith("Eden Space")).findAny().orElse(null);
		this.max = liveCapacity();
		this.counts = new long[this.collectors.length];
	}

	long max() {
		return this.max;
	}

	long usedEden() {
		return (this.eden != null) ? this.eden.getUsage().getUsed() : 0;
	}

	long used() {
		Runtime runtime = Runtime.getRuntime();
		return Math.max(0, runtime.totalMemory() - runtime.freeMemory());
	}

	/** Returns how long collections have stopped the world, as far as they say. */
	long pauseMillis() {
		long millis = 0;
		for (GarbageCollectorMXBean collector : this.collectors) {
			millis += countsCycles(collector) ? 0 : Math.max(0, collector.getCollectionTime());
		}
		return millis;
	}

	void collect() {
		synchronized (this) {
			lastCollection();
			this.allocatedAtMark = this.counters.allocatedBytes();
		}
		System.gc();
	}

	@Nullable GarbageCollection lastCollection() {
		long count = 0;
		for (GarbageCollectorMXBean collector : this.collectors) {
			count += Math.max(0, collector.getCollectionCount());
		}
		GarbageCollection known = this.last;
		if (count == ((known != null) ? known.count() : 0)) {
			return known;
		}
		try {
			return refresh();
		}
		catch (OutOfMemoryError ex) {
			// Details are allocated. Admission must survive a full heap, and will ask
			// again.
			return known;
		}
	}

	private synchronized @Nullable GarbageCollection refresh() {
		long[] newCounts = new long[this.collectors.length];
		long allocated = this.counters.allocatedBytes();
		boolean quiet = allocated - this.allocatedAtMark < MAX_FLOATING_GARBAGE * this.max;
		long total = 0;
		long latest = Long.MIN_VALUE;
		long usedAfter = -1;
		boolean full = false;
		long mark = this.allocatedAtMark;
		for (int i = 0; i < this.collectors.length; i++) {
			GarbageCollectorMXBean collector = this.collectors[i];
			newCounts[i] = Math.max(0, collector.getCollectionCount());
			total += newCounts[i];
			if (newCounts[i] == this.counts[i]) {
				continue;
			}
			boolean coversHeap = coversWholeHeap(collector);
			if (coversHeap) {
				mark = allocated;
			}
			Counters.CollectionEnd end = this.counters.lastCollection(collector);
			long millis = (end != null) ? end.millis() : Long.MIN_VALUE;
			boolean whole = end != null && coversHeap && (quiet || !countsCycles(collector));
			// A young collection that fails turns into a full one within the same
			// millisecond.
			if (millis > latest || (millis == latest && !full)) {
				latest = millis;
				usedAfter = (end != null) ? onHeap(end.pools()) : used();
				full = whole;
			}
		}
		if (usedAfter >= 0) {
			this.last = new GarbageCollection(total, usedAfter, full);
			this.counts = newCounts;
			this.allocatedAtMark = mark;
		}
		return this.last;
	}

	private static boolean countsCycles(GarbageCollectorMXBean collector) {
		return collector.getName().endsWith("Cycles");
	}

	private boolean coversWholeHeap(GarbageCollectorMXBean collector) {
		// Generational Shenandoah, with two pools, counts young and old cycles as one.
		return WHOLE_HEAP_COLLECTORS.contains(collector.getName()) || this.pools.size() == 1;
	}

	private long onHeap(Map<String, MemoryUsage> usage) {
		return this.pools.keySet()
			.stream()
			.map(usage::get)
			.filter(Objects::nonNull)
			.mapToLong(MemoryUsage::getUsed)
			.sum();
	}

	/** Leaves out survivor spaces, which cannot be allocated in. */
	private long liveCapacity() {
		if (this.pools.containsKey("Tenured Gen")) {
			return poolMax("Tenured Gen") + poolMax("Eden Space");
		}
		if (this.pools.containsKey("PS Old Gen")) {
			// As data survives, Parallel grows each survivor space to a third of the
			// young generation.
			return poolMax("PS Old Gen") + (poolMax("PS Eden Space") + 2 * poolMax("PS Survivor Space")) / 3;
		}
		return Runtime.getRuntime().maxMemory();
	}

	private long poolMax(String name) {
		MemoryPoolMXBean pool = this.pools.get(name);
		return (pool != null) ? Math.max(0, pool.getUsage().getMax()) : 0;
	}

}
