package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.KindSnapshot;
import io.github.backpressure.internal.heap.KindHeap;
import io.github.backpressure.internal.limit.AdaptiveLimit;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * What has been learned about the tasks of one kind in one queue. It is written under the
 * budget's lock, and its volatile fields are read without it.
 */
final class Kind {

	/** A task that uses less CPU than this is through before it can crowd a core. */
	static final double NOTABLE_CPU_NANOS = 1_000_000;

	/** Follows a change in about ten tasks, without chasing every outlier. */
	private static final double MIN_WEIGHT = 0.1;

	/** Judging a task costs about this much, so a smaller one should not pay for it. */
	private static final double TINY_NANOS = 10_000;

	private static final double TINY_BYTES = 16 * 1024;

	/** A wait of so many times a whole task's usual time is more likely a hang. */
	private static final double OVERDUE = 10;

	/** A collection or a lost packet can delay any task by nearly this long. */
	private static final double MIN_OVERDUE_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** How many have a permit. */
	final AtomicInteger running = new AtomicInteger();

	final AdaptiveLimit limit = new AdaptiveLimit();

	final KindHeap heap = new KindHeap();

	/** The sum of its tasks' charges. */
	final LoadSum load = new LoadSum();

	/** The last judgement of one of its tasks held it for a reason of the kind's own. */
	volatile boolean atOwnLimit;

	/** How many are paused for a core. */
	volatile int pausedForCore;

	volatile int pausedForConnection;

	/** The pool that a task last used. */
	volatile @Nullable PoolSettings pool;

	/** The most connections of one pool that a task has held; it fades with each task. */
	private double connectionsAtOnce = 1;

	private volatile double connectedNanos;

	/** When a task last asked for it. A lost update does no harm. */
	long usedAt;

	private volatile long samples;

	/** This and the figures below are moving averages. Pauses are left out. */
	private volatile double runNanos;

	private volatile double cpuNanos;

	/** The part of a core that a task uses outside its guarded waits. */
	private volatile double cpuShare;

	private volatile double bytes;

	private double guardedNanos;

	/** Adds a task's times in nanoseconds, without its pauses, and its allocation. */
	void learn(long run, long cpu, long busy, long guarded, long allocatedBytes) {
		long samples = this.samples + 1;
		double weight = Math.max(MIN_WEIGHT, 1.0 / samples);
		this.runNanos = blend(this.runNanos, (double) run, weight);
		this.cpuNanos = blend(this.cpuNanos, (double) cpu, weight);
		// Time spent waiting for a core is left out, or crowding would lower the share.
		long blocked = Math.max(1, run - guarded - Math.max(cpu, busy));
		this.cpuShare = blend(this.cpuShare, (double) cpu / (cpu + blocked), weight);
		this.bytes = blend(this.bytes, (double) allocatedBytes, weight);
		this.guardedNanos = blend(this.guardedNanos, (double) guarded, weight);
		this.samples = samples;
	}

	void onConnect(int atOnce) {
		this.connectionsAtOnce = Math.max(this.connectionsAtOnce, atOnce);
	}

	void learnConnections(@Nullable PoolSettings pool, int atOnce, long nanos) {
		this.pool = (pool != null) ? pool : this.pool;
		this.connectionsAtOnce = Math.max(Math.max(1, atOnce), (1 - MIN_WEIGHT) * this.connectionsAtOnce);
		this.connectedNanos = blend(this.connectedNanos, (double) nanos, Math.max(MIN_WEIGHT, 1.0 / this.samples));
	}

	/** True of an unknown kind too. */
	boolean mayConnect() {
		return this.samples == 0 || this.pool != null;
	}

	int connectionsAtOnce() {
		return (int) Math.round(this.connectionsAtOnce);
	}

	/**
	 * Returns whether one more task would only queue for a connection. By Little's law a
	 * task counts for the part of its time that it holds one, and in full if that is so
	 * long that waiting for it would look like a deadlock.
	 */
	boolean fillsShare(double threshold, long longHoldNanos) {
		PoolSettings pool = this.pool;
		double each = Math.min(1, this.connectedNanos / Math.max(1, Math.min(this.runNanos, longHoldNanos)));
		int running = this.running.get();
		if (pool == null || running == 0 || (running + 1) * each <= pool.share(threshold)) {
			return this.pausedForConnection > 0;
		}
		pool.refresh();
		return this.pausedForConnection > 0 || (running + 1) * each > pool.share(threshold);
	}

	private static double blend(double mean, double sample, double weight) {
		return mean + weight * (sample - mean);
	}

	LearnedState.Cost cost(String queue, String name) {
		return new LearnedState.Cost(queue, name, this.runNanos, this.cpuNanos, this.heap.stored(), this.limit.stored());
	}

	/** Counts a stored cost as one sample, since the code may have changed since. */
	void restore(LearnedState.Cost cost, long now) {
		if (this.samples == 0) {
			this.runNanos = cost.wallNanos();
			this.cpuNanos = cost.cpuNanos();
			this.cpuShare = Math.min(1, cost.cpuNanos() / Math.max(1, cost.wallNanos()));
			this.bytes = cost.allocation().bytes();
			this.heap.restore(cost.allocation(), now);
			this.limit.restore(cost.window());
			this.samples = 1;
		}
	}

	@SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock only.
	void countPaused(String resource, int change) {
		if (resource.equals(Readings.CPU)) {
			this.pausedForCore += change;
		}
		else if (resource.equals(Readings.CONNECTIONS)) {
			this.pausedForConnection += change;
		}
	}

	double cpuShare() {
		return this.cpuShare;
	}

	/** True of an unknown kind too. */
	boolean mayCompute() {
		return this.samples == 0 || this.cpuNanos >= NOTABLE_CPU_NANOS;
	}

	boolean blocksAtOnce() {
		return !mayCompute() && isMostlyBlocking();
	}

	/** True of an unknown kind too. */
	boolean isMostlyBlocking() {
		return 2 * this.cpuNanos <= this.runNanos;
	}

	boolean isOverdue(long waitedNanos) {
		return waitedNanos > Math.max(MIN_OVERDUE_NANOS, OVERDUE * this.runNanos);
	}

	boolean isTiny() {
		return this.samples > 0 && this.runNanos < TINY_NANOS && this.bytes < TINY_BYTES;
	}

	Load learned() {
		return (this.samples == 0) ? Load.NONE : new Load(Math.min(1, this.cpuNanos / Math.max(1, this.runNanos)),
				Math.round(this.heap.live(this.bytes)), Load.NONE.resources());
	}

	KindSnapshot snapshot(int baseline, int maxConcurrency) {
		this.limit.setBaseline(baseline);
		Load learned = learned();
		double waiting = this.runNanos - this.cpuNanos;
		return new KindSnapshot(this.samples, this.running.get(), learned.statesCores() ? learned.cores() : 0,
				Math.max(0, learned.heapBytes()), Duration.ofNanos(Math.round(this.runNanos)),
				this.limit.size(maxConcurrency), Math.round(this.heap.peakBytes()),
				(waiting > this.guardedNanos) ? 1 - this.guardedNanos / waiting : 0);
	}

}
