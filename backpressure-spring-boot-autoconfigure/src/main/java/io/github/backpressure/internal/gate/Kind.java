package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.KindSnapshot;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.internal.heap.KindHeap;
import io.github.backpressure.internal.limit.AdaptiveLimit;
import org.jspecify.annotations.Nullable;

/**
 * What has been learned about the tasks of one kind in one queue. It learns under the
 * budget's lock, and any thread may read it.
 */
final class Kind {

	/** A task that uses less CPU than this is through before it can crowd a core. */
	static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	/** A task that has run for this long may never end. */
	static final long LONG_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** The moving averages follow a change in about so many tasks. */
	private static final int SPAN = 10;

	/** Judging a task costs about this much, so a smaller one should not pay for it. */
	private static final double TINY_NANOS = 10_000;

	/**
	 * Fewer bytes than this are buffers, or the garbage of a JVM that is all but idle.
	 */
	private static final double BUFFER_BYTES = 64 * 1024;

	/** How many have a permit. */
	final AtomicInteger running = new AtomicInteger();

	final AdaptiveLimit limit = new AdaptiveLimit();

	final KindHeap heap = new KindHeap();

	final Usage usage = new Usage();

	/** The last judgement of one of its tasks held it for a reason of the kind's own. */
	volatile boolean atOwnLimit;

	/** The pool that a task last used. */
	volatile @Nullable ConnectionLimit pool;

	/** When a task last left a pause. */
	volatile long resumedAt;

	/** When a task last asked for it. A lost update does no harm. */
	long usedAt;

	private volatile long samples;

	/** This and the figures below are moving averages. Pauses are left out. */
	private volatile double runNanos;

	private volatile double cpuNanos;

	private volatile double busyNanos;

	private volatile double guardedNanos;

	private volatile double connectedNanos;

	private volatile double borrowedBytes;

	private volatile double bytes;

	@SuppressWarnings("NonAtomicVolatileUpdate")
	void learn(TaskCost cost, long allocatedBytes, long now) {
		double span = (double) Math.min(SPAN, ++this.samples);
		this.runNanos += (now - cost.startedAt - cost.pausedNanos - this.runNanos) / span;
		this.cpuNanos += (((cost.cpuCounter >= 0) ? cost.cpuNanos : 0) - this.cpuNanos) / span;
		this.busyNanos += (cost.busyNanos - this.busyNanos) / span;
		this.guardedNanos += (cost.guardedNanos - this.guardedNanos) / span;
		this.connectedNanos += (cost.connectedNanos - this.connectedNanos) / span;
		this.borrowedBytes += (cost.borrowedBytes - this.borrowedBytes) / span;
		this.bytes += (allocatedBytes - this.bytes) / span;
	}

	/**
	 * Returns the connections that a task counts for. By Little's law that is the part of
	 * its time for which it holds one, but a whole one if it holds that for a second.
	 */
	double connections() {
		return Math.min(1, this.connectedNanos / Math.max(1, Math.min(this.runNanos, 1e9)));
	}

	/**
	 * Returns how many tasks its share of connections serves, if those load the CPU and
	 * so fewer may get more done. Tasks that only wait lose by every one less.
	 */
	int ceiling(double threshold, double cores) {
		ConnectionLimit pool = this.pool;
		double served = (pool != null) ? pool.share(threshold) / connections() : Integer.MAX_VALUE;
		return (served * this.cpuNanos > this.runNanos * cores / 4) ? (int) served : Integer.MAX_VALUE;
	}

	/** Returns whether other threads seem to allocate data while its tasks await them. */
	boolean borrowsData() {
		return this.borrowedBytes > BUFFER_BYTES;
	}

	/** Returns whether its tasks block almost at once. */
	boolean isBrief() {
		return this.samples > 0 && this.cpuNanos < BRIEF_NANOS && isMostlyBlocking();
	}

	/** Returns whether its tasks spend a tenth of their time or more in waits. */
	boolean waits() {
		return this.busyNanos < 0.9 * this.runNanos;
	}

	/** True of an unknown kind too. */
	boolean isMostlyBlocking() {
		return 2 * this.cpuNanos <= this.runNanos;
	}

	/** A wait of over a second, and of ten whole tasks' usual time, is likely a hang. */
	boolean isHung(long waitedNanos) {
		return waitedNanos > Math.max((double) LONG_NANOS, SPAN * this.runNanos);
	}

	boolean isTiny() {
		return this.samples > 0 && this.runNanos < TINY_NANOS && this.bytes < BUFFER_BYTES / 4;
	}

	Load learned() {
		return (this.samples == 0) ? Load.NONE : new Load(Math.min(1, this.cpuNanos / Math.max(1, this.runNanos)),
				Math.round(this.heap.meanBytes()), Load.NONE.resources());
	}

	/** Returns the part of a task's time off the CPU that is not in a guarded wait. */
	double unguardedShare() {
		double waiting = this.runNanos - this.cpuNanos;
		return (waiting > this.guardedNanos) ? 1 - this.guardedNanos / waiting : 0;
	}

	KindSnapshot snapshot(int baseline, int maxConcurrency) {
		this.limit.setBaseline(baseline);
		Load learned = learned();
		return new KindSnapshot(this.samples, this.running.get(), learned.statesCores() ? learned.cores() : 0,
				Math.round(this.heap.reportedMeanBytes()), Duration.ofNanos(Math.round(this.runNanos)),
				this.limit.size(maxConcurrency), Math.round(this.heap.reportedPeakBytes()), unguardedShare());
	}

	LearnedState.Cost cost(String queue, String name) {
		return new LearnedState.Cost(queue, name, this.runNanos, this.cpuNanos, this.heap.stored(),
				this.limit.stored());
	}

	/** Counts a stored cost as one sample, since the code may have changed since. */
	void restore(LearnedState.Cost cost, long millis) {
		if (this.samples == 0) {
			this.runNanos = cost.wallNanos();
			this.cpuNanos = cost.cpuNanos();
			this.busyNanos = cost.cpuNanos();
			this.bytes = cost.allocation().bytes();
			this.heap.restore(cost.allocation(), millis);
			this.limit.restore(cost.window());
			this.samples = 1;
		}
	}

}
