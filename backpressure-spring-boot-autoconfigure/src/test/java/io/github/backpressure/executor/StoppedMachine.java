package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.resource.Machine;

/** An idle machine whose clock moves only when it is told to. */
public final class StoppedMachine implements Machine {

	private final AtomicLong now = new AtomicLong();

	private final AtomicLong allocated = new AtomicLong();

	private volatile boolean virtual;

	private volatile Activity activity = Activity.WAITING;

	/** Takes the threads' own counts of bytes away. */
	public void useVirtualThreads() {
		this.virtual = true;
	}

	public void setActivity(Activity activity) {
		this.activity = activity;
	}

	/** Counts bytes as allocated by the process, and by every thread. */
	public void allocate(long bytes) {
		this.allocated.addAndGet(bytes);
	}

	public long advance(Duration time) {
		return this.now.addAndGet(time.toNanos());
	}

	@Override
	public long nanoTime() {
		return this.now.get();
	}

	@Override
	public double cores() {
		return 4;
	}

	@Override
	public long processCpuNanos() {
		return 0;
	}

	@Override
	public long maxHeap() {
		return 1L << 30;
	}

	@Override
	public long usedHeap() {
		return 0;
	}

	@Override
	public GarbageCollection lastCollection() {
		return null;
	}

	@Override
	public void collectGarbage() {
	}

	@Override
	public long cpuNanos(Thread thread) {
		return 0;
	}

	@Override
	public long allocatedBytes(Thread thread) {
		return this.virtual ? -1 : this.allocated.get();
	}

	@Override
	public long allocatedBytes() {
		return this.allocated.get();
	}

	@Override
	public Activity activity(Thread thread) {
		return this.activity;
	}

}
