package io.github.backpressure.resource;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A machine whose clock and counters move only when a test moves them. */
public final class SimulatedMachine implements Machine {

	private final AtomicLong nanos = new AtomicLong(-1_000_000_000L);

	long processCpuNanos;

	double cores = 2;

	long usedHeap;

	private long garbage;

	private GarbageCollection lastCollection;

	/** How long a requested collection takes. */
	public Duration pause = Duration.ZERO;

	public int requestedCollections;

	/** Whether garbage counts as being in eden. */
	public boolean hasEden;

	/** Lets time pass, during which the process keeps some cores busy. */
	public void run(Duration time, double busyCores) {
		this.nanos.addAndGet(time.toNanos());
		this.processCpuNanos += (long) (time.toNanos() * busyCores);
	}

	/** Changes the heap with no collection ending, as a concurrent collector does. */
	public void use(long live, long garbage) {
		this.usedHeap = live + garbage;
		this.garbage = garbage;
	}

	public void collect(long usedAfter, boolean full) {
		use(usedAfter, 0);
		this.lastCollection = new GarbageCollection((this.lastCollection != null) ? this.lastCollection.count() + 1 : 1,
				usedAfter, full);
	}

	@Override
	public long nanoTime() {
		return this.nanos.get();
	}

	@Override
	public double cores() {
		return this.cores;
	}

	@Override
	public long processCpuNanos() {
		return this.processCpuNanos;
	}

	@Override
	public long maxHeap() {
		return 100;
	}

	@Override
	public long usedHeap() {
		return this.usedHeap;
	}

	@Override
	public GarbageCollection lastCollection() {
		return this.lastCollection;
	}

	@Override
	public void collectGarbage() {
		this.requestedCollections++;
		run(this.pause, 0);
		collect(this.usedHeap - this.garbage, true);
	}

	@Override
	public long usedEden() {
		return this.hasEden ? this.garbage : 0;
	}

	@Override
	public long cpuNanos(Thread thread) {
		return -1;
	}

	@Override
	public long allocatedBytes(Thread thread) {
		return -1;
	}

	@Override
	public long allocatedBytes() {
		return -1;
	}

	@Override
	public Activity activity(Thread thread) {
		return Activity.RUNNING;
	}

}
