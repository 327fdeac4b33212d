package io.github.backpressure.resource;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/** The machine that this JVM runs on. */
final class SystemMachine implements Machine {

	/** A container can be resized while it runs. */
	private static final long QUOTA_REFRESH_NANOS = TimeUnit.SECONDS.toNanos(30);

	static final Path ROOT = Path.of("/");

	static final SystemMachine INSTANCE = new SystemMachine(ROOT);

	private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

	private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();

	private final Counters counters = new Counters();

	private final Heap heap = new Heap(this.counters, ManagementFactory.getMemoryPoolMXBeans(),
			ManagementFactory.getGarbageCollectorMXBeans(), ManagementFactory.getRuntimeMXBean().getInputArguments());

	private final CpuQuota quota;

	private volatile @Nullable Limits limits;

	private volatile double cores;

	private volatile long coresReadAt;

	SystemMachine(Path root) {
		this.quota = new CpuQuota(new Cgroups(root));
		this.coresReadAt = System.nanoTime();
		this.cores = readCores();
	}

	@Override
	public long nanoTime() {
		return System.nanoTime();
	}

	@Override
	public long currentTimeMillis() {
		return System.currentTimeMillis();
	}

	@Override
	public double cores() {
		long now = System.nanoTime();
		if (now - this.coresReadAt > QUOTA_REFRESH_NANOS) {
			this.coresReadAt = now;
			this.cores = readCores();
		}
		return this.cores;
	}

	private double readCores() {
		return this.quota.cores(Runtime.getRuntime().availableProcessors());
	}

	@Override
	public long processCpuNanos() {
		return this.counters.processCpuNanos();
	}

	@Override
	public long housekeepingNanos() {
		CompilationMXBean compiler = this.compiler;
		long compiling = (compiler != null && compiler.isCompilationTimeMonitoringSupported())
				? compiler.getTotalCompilationTime() : 0;
		return TimeUnit.MILLISECONDS.toNanos(compiling + Math.round(this.heap.pauseMillis() * this.cores));
	}

	@Override
	public long maxHeap() {
		return this.heap.max();
	}

	@Override
	public long usedHeap() {
		return this.heap.used();
	}

	@Override
	public @Nullable GarbageCollection lastCollection() {
		return this.heap.lastCollection();
	}

	@Override
	public long usedEden() {
		return this.heap.usedEden();
	}

	@Override
	public long usedOutsideEden() {
		return this.heap.usedOutsideEden();
	}

	@Override
	public double directMemoryLoad() {
		return limits().directMemoryLoad();
	}

	@Override
	public long maxOpenFiles() {
		return limits().maxOpenFiles;
	}

	/** Read when first needed, which spares start-up. Two threads may both read them. */
	private Limits limits() {
		Limits limits = this.limits;
		if (limits == null) {
			limits = new Limits(this.counters);
			this.limits = limits;
		}
		return limits;
	}

	@Override
	public void collectGarbage() {
		this.heap.collect();
	}

	@Override
	public long measureLiveHeap() {
		return this.heap.collect();
	}

	@Override
	public long cpuNanos(Thread thread) {
		return this.threads.isThreadCpuTimeSupported() ? this.threads.getThreadCpuTime(thread.getId()) : -1;
	}

	@Override
	public long allocatedBytes(Thread thread) {
		return this.counters.allocatedBytes(thread);
	}

	@Override
	public long allocatedBytes() {
		return this.counters.allocatedBytes();
	}

	@Override
	public Activity activity(Thread thread) {
		if (thread.getState() != Thread.State.RUNNABLE) {
			return Activity.WAITING;
		}
		// Depth 0 needs no safepoint. A virtual thread has no info, and parks for I/O.
		ThreadInfo info = isVirtual(thread) ? null : this.threads.getThreadInfo(thread.getId(), 0);
		if (info == null) {
			return Activity.RUNNING;
		}
		if (info.getThreadState() != Thread.State.RUNNABLE) {
			return Activity.WAITING;
		}
		return info.isInNative() ? Activity.NATIVE : Activity.RUNNING;
	}

	private static boolean isVirtual(Thread thread) {
		// Thread.isVirtual() is not in Java 17.
		return thread.getClass().getName().equals("java.lang.VirtualThread");
	}

}
