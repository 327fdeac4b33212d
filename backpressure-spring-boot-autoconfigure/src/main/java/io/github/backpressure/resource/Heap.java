package io.github.backpressure.resource;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.OutOfMemory;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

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

	/**
	 * Before Java 22 the JVM drops a request while any thread is in a JNI critical
	 * region, as when it inflates a class. It ends such regions before new ones begin, so
	 * a prompt repeat tends to pass.
	 */
	private static final int MAX_REQUESTS = 3;

	/**
	 * A concurrent cycle that may have left more of the heap as new garbage is not full.
	 */
	private static final double MAX_FLOATING_GARBAGE = 0.05;

	/** The default of {@code -XX:ShenandoahEvacReserve}, as a part of the heap. */
	private static final double EVACUATION_RESERVE = 0.05;

	private final Counters counters;

	private final Map<String, MemoryPoolMXBean> pools;

	private final GarbageCollectorMXBean[] collectors;

	/** The collector that a request for a full collection is meant for. */
	private final @Nullable GarbageCollectorMXBean major;

	private final @Nullable MemoryPoolMXBean eden;

	/** Whether the JVM answers a request with a concurrent cycle. */
	private final boolean concurrentOnRequest;

	private final long max;

	private final Runnable refresher = this::refresh;

	@GuardedBy("this")
	private long[] counts;

	/** The sum of the counts, which is read without the lock. */
	private volatile long totalCount;

	/** How often a requested collection has been published with a better figure. */
	@GuardedBy("this")
	private long amendments;

	@GuardedBy("this")
	private long allocatedAtMark;

	private volatile @Nullable GarbageCollection last;

	Heap(Counters counters, List<MemoryPoolMXBean> pools, List<GarbageCollectorMXBean> collectors,
			List<String> jvmArguments) {
		this.counters = counters;
		this.pools = pools.stream()
			.filter((pool) -> pool.getType() == MemoryType.HEAP)
			.collect(Collectors.toMap(MemoryPoolMXBean::getName, (pool) -> pool));
		// The omitted beans count pauses within a cycle, when garbage is still there.
		this.collectors = collectors.stream()
			.filter((bean) -> !bean.getName().contains("Concurrent") && !bean.getName().contains("Pauses"))
			.toArray(GarbageCollectorMXBean[]::new);
		// The JVM lists collectors that manage the same pools from the youngest up.
		this.major = Stream.of(this.collectors)
			.filter((bean) -> List.of(bean.getMemoryPoolNames()).containsAll(this.pools.keySet()))
			.reduce((younger, older) -> older)
			.orElse(null);
		this.eden = pools.stream().filter((pool) -> pool.getName().endsWith("Eden Space")).findAny().orElse(null);
		this.concurrentOnRequest = jvmArguments.lastIndexOf("-XX:+ExplicitGCInvokesConcurrent") > jvmArguments
			.lastIndexOf("-XX:-ExplicitGCInvokesConcurrent") && !jvmArguments.contains("-XX:+DisableExplicitGC");
		this.max = liveCapacity();
		this.counts = new long[this.collectors.length];
	}

	long max() {
		return this.max;
	}

	long usedEden() {
		return (this.eden != null) ? this.eden.getUsage().getUsed() : 0;
	}

	long usedOutsideEden() {
		return (this.eden != null) ? used() - usedEden() : 0;
	}

	long used() {
		Runtime runtime = Runtime.getRuntime();
		while (true) {
			long total = runtime.totalMemory();
			long free = runtime.freeMemory();
			// A heap that grew between the two calls would read too low.
			if (total == runtime.totalMemory()) {
				return Math.max(0, total - free);
			}
		}
	}

	/** Returns how long collections have stopped the world, as far as they say. */
	long pauseMillis() {
		long millis = 0;
		for (GarbageCollectorMXBean collector : this.collectors) {
			millis += countsCycles(collector) ? 0 : Math.max(0, collector.getCollectionTime());
		}
		return millis;
	}

	/** See {@link Machine#measureLiveHeap()}. */
	long collect() {
		return collect(System::gc);
	}

	long collect(Runnable request) {
		long allocatedBefore = mark();
		long countBefore = countCollections();
		if (this.major != null && !coversWholeHeap(this.major)) {
			// Such a collector may answer with the young cycle that it was already in.
			request.run();
		}
		long majorsBefore = countMajors();
		int requests = this.concurrentOnRequest ? 1 : MAX_REQUESTS;
		for (int i = 0; i < requests && countMajors() == majorsBefore; i++) {
			request.run();
		}
		long used = used();
		boolean major = countMajors() > majorsBefore;
		if (!major && !(this.concurrentOnRequest && countCollections() > countBefore)) {
			return -1;
		}
		boolean stoppedTheWorld = major && !countsCycles(Objects.requireNonNull(this.major));
		long floating = stoppedTheWorld ? 0 : this.counters.allocatedBytes() - allocatedBefore;
		// G1's concurrent cycle is no major collection: it frees only empty regions.
		boolean full = stoppedTheWorld || (major && isQuietSince(allocatedBefore));
		return Math.max(0, amend(used, full).usedAfter() - floating);
	}

	private synchronized long mark() {
		lastCollection();
		this.allocatedAtMark = this.counters.allocatedBytes();
		return this.allocatedAtMark;
	}

	/**
	 * Publishes what only the requester of a collection knows: that it covered the whole
	 * heap, and how much was in use when all of it was over.
	 */
	private synchronized GarbageCollection amend(long used, boolean full) {
		GarbageCollection reported = refresh();
		if (reported != null && reported.full()) {
			return reported;
		}
		GarbageCollection amended = new GarbageCollection(this.totalCount + ++this.amendments, used, full);
		this.last = amended;
		return amended;
	}

	private long countMajors() {
		return (this.major != null) ? this.major.getCollectionCount() : 0;
	}

	private long countCollections() {
		long count = 0;
		for (GarbageCollectorMXBean collector : this.collectors) {
			count += Math.max(0, collector.getCollectionCount());
		}
		return count;
	}

	private boolean isQuietSince(long allocatedThen) {
		long allocated = this.counters.allocatedBytes();
		return allocated >= 0 && allocated - allocatedThen < MAX_FLOATING_GARBAGE * this.max;
	}

	@Nullable GarbageCollection lastCollection() {
		if (countCollections() != this.totalCount) {
			// Fetching details allocates. On a full heap, the next call tries again.
			OutOfMemory.tolerate(this.refresher);
		}
		return this.last;
	}

	private synchronized @Nullable GarbageCollection refresh() {
		long[] newCounts = new long[this.collectors.length];
		long allocated = this.counters.allocatedBytes();
		boolean quiet = isQuietSince(this.allocatedAtMark);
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
			// A failed young collection turns into a full one in the same millisecond.
			if (millis > latest || (millis == latest && !full)) {
				latest = millis;
				usedAfter = (end != null) ? onHeap(end.pools()) : used();
				full = whole;
			}
		}
		if (usedAfter >= 0) {
			this.last = new GarbageCollection(total + this.amendments, usedAfter, full);
			this.totalCount = total;
			this.counts = newCounts;
			this.allocatedAtMark = mark;
		}
		return this.last;
	}

	private static boolean countsCycles(GarbageCollectorMXBean collector) {
		return collector.getName().endsWith("Cycles");
	}

	private boolean coversWholeHeap(GarbageCollectorMXBean collector) {
		// A lone collector of several pools counts young and old cycles as one.
		return collector.equals(this.major) && (this.collectors.length > 1 || this.pools.size() == 1);
	}

	private long onHeap(Map<String, MemoryUsage> usage) {
		return this.pools.keySet()
			.stream()
			.map(usage::get)
			.filter(Objects::nonNull)
			.mapToLong(MemoryUsage::getUsed)
			.sum();
	}

	/** Leaves out survivor spaces and reserves, which cannot be allocated in. */
	private long liveCapacity() {
		if (this.pools.containsKey("Tenured Gen")) {
			return poolMax("Tenured Gen") + poolMax("Eden Space");
		}
		if (this.pools.containsKey("PS Old Gen")) {
			// As data survives, Parallel grows each survivor space to a third of the
			// young generation.
			return poolMax("PS Old Gen") + (poolMax("PS Eden Space") + 2 * poolMax("PS Survivor Space")) / 3;
		}
		boolean reserves = this.pools.keySet().stream().anyMatch((name) -> name.startsWith("Shenandoah"));
		return Math.round(Runtime.getRuntime().maxMemory() * (reserves ? 1 - EVACUATION_RESERVE : 1));
	}

	private long poolMax(String name) {
		MemoryPoolMXBean pool = this.pools.get(name);
		return (pool != null) ? Math.max(0, pool.getUsage().getMax()) : 0;
	}

}
