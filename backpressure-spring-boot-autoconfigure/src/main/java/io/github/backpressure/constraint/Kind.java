package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.KindSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * What has been learned about the tasks of one kind in one queue. Averages are written
 * under this object's lock, and read without it.
 */
final class Kind {

	/** Follows a change in about ten tasks, without chasing every outlier. */
	private static final double MIN_WEIGHT = 0.1;

	/** Judging a task costs about this much, so a smaller one should not pay for it. */
	private static final double TINY_NANOS = 10_000;

	private static final double TINY_BYTES = 16 * 1024;

	/** A task that uses less CPU than this is through before it can crowd a core. */
	static final double NOTABLE_CPU_NANOS = 1_000_000;

	/** A task is lean until it has allocated this part of what its kind does. */
	private static final double LEAN = 1.0 / 8;

	/** How many have a permit. */
	final AtomicInteger running = new AtomicInteger();

	/** How many of them have begun. In a burst, many are still busy waking the next. */
	final AtomicInteger begun = new AtomicInteger();

	final Window window = new Window();

	volatile long samples;

	volatile double wallNanos;

	volatile double cpuNanos;

	/**
	 * The two times from a task's first wait on, for the tasks that were seen to wait.
	 */
	private volatile double lateWallNanos;

	private volatile double lateCpuNanos;

	/** Allocated by a task, garbage included; NaN until it is known. */
	volatile double bytes = Double.NaN;

	volatile double lateBytes;

	/** Bytes times the time for which a task stayed lean, so that large tasks decide. */
	private volatile double leanByteNanos;

	/**
	 * The part of its allocation that a task keeps live. Guarded by the budget's lock.
	 */
	volatile double keep = 1;

	/**
	 * The most that a running task has allocated where no guess covered it: after its
	 * first wait, or before its kind was known.
	 */
	volatile long surprise;

	/**
	 * The task that has most outgrown the usual, until it ends. Written under the
	 * budget's lock.
	 */
	private volatile @Nullable TrackedTask outsized;

	/** When it was last used, by its table's count; a lost update does no harm. */
	long lastUse;

	synchronized void learn(Usage usage) {
		long samples = this.samples + 1;
		double weight = Math.max(MIN_WEIGHT, 1.0 / samples);
		this.wallNanos = blend(this.wallNanos, usage.wallNanos(), weight);
		if (usage.cpuNanos() >= 0) {
			this.cpuNanos = blend(this.cpuNanos, usage.cpuNanos(), weight);
		}
		if (usage.lateWallNanos() > 0) {
			this.lateWallNanos = blend(this.lateWallNanos, usage.lateWallNanos(), weight);
			this.lateCpuNanos = blend(this.lateCpuNanos, usage.lateCpuNanos(), weight);
		}
		if (usage.bytes() >= 0) {
			this.bytes = knowsHeap() ? blend(this.bytes, usage.bytes(), weight) : usage.bytes();
			this.leanByteNanos += weight * ((double) usage.bytes() * usage.leanNanos() - this.leanByteNanos);
			// Nothing but this figure stands between late allocation and a full heap.
			this.lateBytes = Math.max((double) usage.lateBytes(), blend(this.lateBytes, usage.lateBytes(), weight));
		}
		// The running tasks raise it again if they still give cause.
		this.surprise = 0;
		this.samples = samples;
	}

	synchronized LearnedState.Cost cost(String queue, String name) {
		return new LearnedState.Cost(queue, name, this.wallNanos, this.cpuNanos, this.bytes, this.lateBytes, this.keep);
	}

	/** Counts a stored cost as one sample, since the code may have changed since. */
	synchronized void restore(LearnedState.Cost cost) {
		if (this.samples == 0) {
			this.wallNanos = cost.wallNanos();
			this.cpuNanos = cost.cpuNanos();
			this.bytes = cost.bytes();
			this.lateBytes = cost.lateBytes();
			this.keep = cost.keep();
			this.samples = 1;
		}
	}

	/** Takes a new reading of a running task. The caller holds the budget's lock. */
	void observe(TrackedTask task, long now) {
		if (task.allocated < LEAN * this.bytes) {
			task.leanNanos = task.age(now);
		}
		if (task.allocated > 2 * this.bytes && task.allocated > outsizedBytes()) {
			this.outsized = task;
		}
		long surprise = knowsHeap() ? task.allocatedLate : task.allocated;
		if (surprise > this.surprise) {
			this.surprise = surprise;
		}
	}

	/** Returns the most that a running task has allocated, if well past the usual. */
	long outsizedBytes() {
		TrackedTask task = this.outsized;
		return (task != null && !task.released) ? task.allocated : 0;
	}

	private static double blend(double mean, long sample, double weight) {
		return mean + weight * (sample - mean);
	}

	boolean knowsHeap() {
		return !Double.isNaN(this.bytes);
	}

	/** Returns for how long a new task will hardly allocate. */
	double leanNanos() {
		double bytes = this.bytes;
		return (bytes > 0) ? this.leanByteNanos / bytes : 0;
	}

	/** Returns the part of a core that a task uses. */
	double share() {
		double wall = this.wallNanos;
		return (wall > 0) ? Math.min(1, this.cpuNanos / wall) : 0;
	}

	/** Returns the part of a core that a task uses once it has begun to wait. */
	double lateShare() {
		double wall = this.lateWallNanos;
		return (wall > 0) ? Math.min(1, this.lateCpuNanos / wall) : share();
	}

	/** Returns whether a task may do real work after its first wait. */
	boolean computesLate() {
		return this.samples == 0 || ((this.lateWallNanos > 0) ? this.lateCpuNanos : this.cpuNanos) >= NOTABLE_CPU_NANOS;
	}

	/** Returns the CPU time that a task uses before its first wait. */
	double earlyCpuNanos() {
		return Math.max(0, this.cpuNanos - this.lateCpuNanos);
	}

	boolean blocksAtOnce() {
		return this.samples > 0 && this.cpuNanos < NOTABLE_CPU_NANOS && isMostlyBlocking();
	}

	/** True of an unknown kind too. */
	boolean isMostlyBlocking() {
		return share() < 0.5;
	}

	boolean isTiny() {
		return this.samples > 0 && this.wallNanos < TINY_NANOS && !(this.bytes >= TINY_BYTES);
	}

	Load learned() {
		return (this.samples == 0) ? Load.NONE
				: new Load(share(), knowsHeap() ? Math.round(this.keep * this.bytes) : -1, Load.NONE.resources());
	}

	KindSnapshot snapshot(int maxConcurrency) {
		return new KindSnapshot(this.samples, this.running.get(), share(), Math.max(0, learned().heapBytes()),
				Duration.ofNanos(Math.round(this.wallNanos)), Math.min(maxConcurrency, this.window.size()));
	}

}
