package io.github.backpressure.constraint;

import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.Permit.State;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Readings;

/**
 * The CPU, heap and connections that running tasks have, across all the queues that share
 * them. Its monitor is the lock that guards every part of it. No code of the
 * application's runs under that lock.
 */
final class Budget {

	static final long ANY_VERSION = -1;

	/** A checkpoint relies on a look at the other tasks that is no older than this. */
	private static final long LOOK_INTERVAL = TimeUnit.MICROSECONDS.toNanos(500);

	final Fairness fairness = new Fairness();

	private final Machine machine;

	private final LiveHeap heap;

	private final TaskTable tasks;

	private final TaskMeter meter;

	private final HeapRule heapRule;

	private final Pauses pauses;

	private final ForeignLoad foreign;

	private final Map<ConnectionPool, ConnectionLimit> pools = new WeakHashMap<>();

	/** Counts reservations, so that a judgement can tell whether it is outdated. */
	private volatile long version;

	private long lookedAt;

	Budget(Machine machine) {
		this.machine = machine;
		this.heap = new LiveHeap((double) machine.maxHeap(), (double) machine.usedHeap(), machine.nanoTime());
		this.tasks = new TaskTable(this.heap);
		this.meter = new TaskMeter(machine, this.tasks, this.heap);
		this.heapRule = new HeapRule(this.tasks, this.heap);
		this.pauses = new Pauses(machine, this.tasks, this.heapRule);
		this.foreign = new ForeignLoad(machine);
		this.lookedAt = machine.nanoTime();
	}

	long version() {
		return this.version;
	}

	/** Adds a task, unless another was added since the version was read. */
	@SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock only.
	synchronized boolean tryReserve(Permit task, long version) {
		if (version != ANY_VERSION && version != this.version) {
			return false;
		}
		this.version++;
		this.tasks.add(task, this.machine.nanoTime());
		return true;
	}

	synchronized void start(Permit task, int maxConcurrency) {
		long now = this.machine.nanoTime();
		this.meter.start(task, now);
		task.inLimit = true;
		task.sampleWindow = task.kind.limit.onStart(maxConcurrency, now);
	}

	/** Learns from a task, and returns when it ended. */
	synchronized long finish(Permit task, boolean succeeded, int maxConcurrency) {
		long now = this.machine.nanoTime();
		if (task.isUnderway()) {
			this.meter.readOwn(task, now);
			this.meter.readCpu(task, now);
			task.heap.endStep(this.heap.max(), now);
			task.heap.finish(this.heap.max(), now);
			task.kind.learn(task, now);
			task.inLimit = false;
			task.kind.limit.onEnd(task.sampleWindow, succeeded, now - task.startedAt, maxConcurrency, now);
			remove(task, now);
		}
		return now;
	}

	/** Takes back all that a task has, unless {@link #finish} did. */
	synchronized void release(Permit task) {
		if (task.index < 0) {
			return;
		}
		long now = this.machine.nanoTime();
		if (task.inLimit) {
			task.kind.limit.onAbandon(task.sampleWindow);
		}
		remove(task, now);
	}

	private void remove(Permit task, long now) {
		withdraw(task);
		this.heap.onEnd(task.heap);
		this.tasks.remove(task);
		// A connection that outlives its task is the application's.
		if (task.connections > 0) {
			for (ConnectionLimit pool : this.pools.values()) {
				while (pool.release(task)) {
					grant(pool, now);
				}
			}
		}
		this.pauses.resumeAll(now);
	}

	/** Looks at the running tasks, and adds up their load as a queue's head meets it. */
	synchronized LoadForecast forecast(GatedQueue queue, long now) {
		look(now);
		if (this.foreign.isDue(now)) {
			this.foreign.sample(this.meter.takeCpuNanos(now), now);
		}
		long blockingSoon = Long.MAX_VALUE;
		for (Permit task : this.tasks.running()) {
			if (task.kind.isMostlyBlocking() && !task.stated.statesCores()) {
				// One that has run for long may never block, and is looked at less often.
				blockingSoon = Math.min(blockingSoon, Math.max(0, now - task.stateSince) / 4);
			}
		}
		LoadSum all = this.tasks.total;
		double foreignCores = this.foreign.cores();
		double busyCores = Math.max(all.meanCores, all.busyCores - all.unmeteredCores)
				+ Math.max(all.unmeteredCores, foreignCores);
		return new LoadForecast(this.machine.cores(), busyCores, foreignCores, queue.load.cores(), this.heap.max(),
				this.heap.base(), all.bytes, queue.load.bytes, (blockingSoon < Long.MAX_VALUE) ? blockingSoon : -1);
	}

	private void look(long now) {
		this.lookedAt = now;
		this.meter.look(now);
		this.pauses.resumeAll(now);
	}

	synchronized int window(Kind kind, long now) {
		return kind.limit.size(now);
	}

	synchronized HeapRule.@Nullable Shortage judgeHeap(Permit head, double threshold, long now) {
		return this.heapRule.judgeStart(head, threshold, now);
	}

	/** Returns the bytes that running tasks hold. */
	synchronized long heldByTasks() {
		look(this.machine.nanoTime());
		return Math.round(this.tasks.all().stream().mapToDouble((task) -> task.heap.held()).sum());
	}

	/** Returns the part that tasks hold of the fullest pool, or NaN if none is known. */
	synchronized double connectionLoad() {
		return this.pools.values()
			.stream()
			.mapToDouble(ConnectionLimit::load)
			.reduce(Double.NaN, (one, other) -> (Double.isNaN(one) || other > one) ? other : one);
	}

	synchronized void beginWait(Permit task, Wait wait) {
		long now = this.machine.nanoTime();
		if (endStep(task, now)) {
			task.wait = wait;
			if (wait != Wait.STREAM) {
				task.heap.endStage();
			}
			this.tasks.move(task, State.GUARDED, now);
			this.pauses.resumeAll(now);
		}
	}

	/** Takes a task to a checkpoint, which ends its guarded wait if it is in one. */
	synchronized void checkpoint(Permit task, boolean mayPause) {
		long now = this.machine.nanoTime();
		boolean waited = task.state == State.GUARDED;
		if (!endStep(task, now)) {
			return;
		}
		if (waited) {
			this.meter.readCpu(task, now);
			task.cpuSinceWaking = 0;
			// A reader that gave up its core at each piece of a stream would only switch.
			task.woken = task.wait != Wait.STREAM;
		}
		task.heap.beginStep(now);
		if (now - this.lookedAt >= LOOK_INTERVAL) {
			look(now);
		}
		if (mayPause) {
			this.pauses.arrive(task, now);
		}
		else {
			this.tasks.move(task, State.RUNNING, now);
		}
	}

	/**
	 * Ends a task's step or guarded wait, and returns whether it still has its permit.
	 */
	private boolean endStep(Permit task, long now) {
		if (!task.isUnderway()) {
			return false;
		}
		this.meter.readOwn(task, now);
		if (task.state != State.GUARDED) {
			task.heap.endStep(this.heap.max(), now);
			return true;
		}
		task.guardedNanos += now - task.stateSince;
		task.stateSince = now;
		if (task.wait == Wait.RESULT) {
			task.heap.endResult(this.heap.max(), now);
		}
		return true;
	}

	/** Gives a task a connection of a pool, or pauses it until there is one. */
	synchronized ConnectionLimit requestConnection(Permit task, ConnectionPool pool, int poolSize) {
		long now = this.machine.nanoTime();
		ConnectionLimit limit = this.pools.computeIfAbsent(pool, (key) -> new ConnectionLimit());
		if (endStep(task, now)) {
			this.pauses.pause(task, Readings.CONNECTIONS, now);
			limit.enqueue(task, poolSize);
			// One more holder that waits can be what lets another pool pass its limit.
			this.pools.values().forEach((each) -> grant(each, now));
			this.pauses.resumeAll(now);
		}
		return limit;
	}

	synchronized void releaseConnection(Permit task, ConnectionLimit limit) {
		if (limit.release(task)) {
			task.heap.endStage();
			task.hasPauseDeadline &= task.connections > 0;
			grant(limit, this.machine.nanoTime());
		}
	}

	private void grant(ConnectionLimit limit, long now) {
		for (Permit task = limit.grant(now); task != null; task = limit.grant(now)) {
			this.pauses.resume(task, now);
		}
	}

	/** Ends a task's pauses once so many more nanoseconds have passed. */
	synchronized void limitPauses(Permit task, long nanos) {
		long deadline = this.machine.nanoTime() + nanos;
		if (!task.hasPauseDeadline || deadline - task.pauseDeadline < 0) {
			task.pauseDeadline = deadline;
			task.hasPauseDeadline = true;
		}
	}

	/** Resumes the paused tasks that may go on, and returns when one should ask again. */
	synchronized long poll(Permit task) {
		long now = this.machine.nanoTime();
		look(now);
		this.pools.values().forEach((limit) -> grant(limit, now));
		return pollNanos(task);
	}

	synchronized long pollNanos(Permit task) {
		return (task.isPausedFor(Readings.CONNECTIONS) && !task.child) ? TimeUnit.SECONDS.toNanos(1)
				: this.pauses.pollNanos(task);
	}

	/** Ends a task's pause, and returns false if it had already ended. */
	synchronized boolean withdraw(Permit task) {
		boolean paused = task.isPaused();
		if (paused) {
			this.pools.values().forEach((limit) -> limit.withdraw(task));
			this.pauses.withdraw(task, this.machine.nanoTime());
		}
		return paused;
	}

}
