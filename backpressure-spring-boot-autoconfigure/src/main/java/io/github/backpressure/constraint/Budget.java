package io.github.backpressure.constraint;

import java.util.Map;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.internal.limit.Call;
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

	final HeapRule heapRule;

	private final Pauses pauses;

	private final ForeignLoad foreign;

	private final ConnectionLimits connections;

	private final PriorityInheritance inheritance = new PriorityInheritance();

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
		this.connections = new ConnectionLimits(this.pauses);
		this.foreign = new ForeignLoad(machine);
		this.lookedAt = machine.nanoTime();
	}

	long version() {
		return this.version;
	}

	/** Adds a task, unless another was added since the version was read. */
	@SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock only.
	synchronized boolean tryReserve(MeteredTask task, long version) {
		if (version != ANY_VERSION && version != this.version) {
			return false;
		}
		this.version++;
		this.tasks.add(task, this.machine.nanoTime());
		return true;
	}

	synchronized void start(MeteredTask task) {
		long now = this.machine.nanoTime();
		this.meter.start(task, now);
		task.inheritsUntil = now;
		task.kind.limit.setBaseline(task.queue.baseline());
		task.call = task.kind.limit.onStart(task.queue.maxOfAKind(), now);
	}

	/** Learns from a task, and returns when it ended. */
	synchronized long finish(MeteredTask task, boolean succeeded) {
		long now = this.machine.nanoTime();
		Call call = task.call;
		if (call != null) {
			withdraw(task);
			this.meter.readOwn(task, now);
			this.meter.readCpu(task, now);
			task.heap.endStep(this.heap.max(), now);
			task.heap.finish(this.heap.max(), now);
			this.connections.releaseAll(task, now);
			task.teachKind(now);
			task.call = null;
			task.kind.limit.onEnd(call, succeeded, now - task.startedAt, task.queue.maxOfAKind(), now);
			remove(task, now);
		}
		return now;
	}

	/** Takes back all that a task has, unless {@link #finish} did. */
	synchronized void release(MeteredTask task) {
		if (task.index < 0) {
			return;
		}
		long now = this.machine.nanoTime();
		withdraw(task);
		if (task.call != null) {
			task.kind.limit.onAbandon(task.call);
			task.call = null;
		}
		remove(task, now);
	}

	private void remove(MeteredTask task, long now) {
		this.heap.onEnd(task.heap);
		this.tasks.remove(task);
		this.connections.releaseAll(task, now);
		this.pauses.resumeAll(now);
	}

	/** Looks at the running tasks, and adds up their load as a queue's head meets it. */
	synchronized LoadForecast forecast(GatedQueue queue, long now) {
		look(now);
		if (this.foreign.isDue(now)) {
			this.foreign.sample(this.meter.takeCpuNanos(now), now);
		}
		long blockingSoon = Long.MAX_VALUE;
		for (MeteredTask task : this.tasks.running()) {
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

	synchronized long pausedNanos(MeteredTask task) {
		return task.pausedNanos + (task.isPaused() ? this.machine.nanoTime() - task.stateSince : 0);
	}

	/** Returns the bytes that running tasks hold. */
	synchronized long heldByTasks() {
		look(this.machine.nanoTime());
		return Math.round(this.tasks.all().stream().mapToDouble((task) -> task.heap.held()).sum());
	}

	/** Returns the part that tasks hold of the fullest pool, or NaN if none is known. */
	synchronized double connectionLoad() {
		return this.connections.load();
	}

	synchronized void beginWait(MeteredTask task, Wait wait) {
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
	synchronized void checkpoint(MeteredTask task, boolean mayPause) {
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

	/** Counts a dependency's answer to a task's call. */
	synchronized void onAnswer(MeteredTask task, boolean refused) {
		if (task.call != null) {
			task.kind.limit.onAnswer(task.call, refused);
		}
	}

	/** Pauses a task whose last call was refused, until its kind has a slot for it. */
	synchronized void beforeRetry(MeteredTask task) {
		long now = this.machine.nanoTime();
		Call call = task.call;
		if (call != null && endStep(task, now)) {
			task.kind.limit.awaitRetry(call);
			this.pauses.awaitRetry(task, now);
		}
	}

	/** Ends a task's step or guarded wait; false if the task has lost its permit. */
	private boolean endStep(MeteredTask task, long now) {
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

	synchronized ConnectionLimit limitOf(ConnectionPool pool) {
		return this.connections.of(pool);
	}

	/** Gives a task a connection of a pool, or pauses it until there is one. */
	synchronized void requestConnection(MeteredTask task, ConnectionLimit limit) {
		long now = this.machine.nanoTime();
		if (!endStep(task, now)) {
			return;
		}
		task.large = task.heap.held() > HeapCharge.THREAD_SHARE * this.tasks.room(task);
		if (limit.tryTake(task, now)) {
			task.heap.beginStep(now);
			this.tasks.move(task, State.RUNNING, now);
		}
		else {
			this.pauses.pause(task, Readings.CONNECTIONS, now);
		}
		this.pauses.resumeAll(now);
	}

	synchronized void releaseConnection(MeteredTask task, ConnectionLimit limit) {
		long now = this.machine.nanoTime();
		if (limit.release(task, now)) {
			task.heap.endStage();
			task.hasPauseDeadline &= task.connections > 0;
			this.connections.grant(false, now);
		}
	}

	/** Returns whether the backstop starts a head that the gate's own rules hold. */
	synchronized boolean isStalled(MeteredTask head) {
		long now = this.machine.nanoTime();
		look(now);
		return Backstop.allowsStart(this.tasks.all().stream().filter((task) -> task.queue.equals(head.queue)).toList(),
				this.heapRule.fitsCeiling(head), now);
	}

	/** Ends a task's pauses once so many more nanoseconds have passed. */
	synchronized void limitPauses(MeteredTask task, long nanos) {
		long deadline = this.machine.nanoTime() + nanos;
		if (!task.hasPauseDeadline || deadline - task.pauseDeadline < 0) {
			task.pauseDeadline = deadline;
			task.hasPauseDeadline = true;
		}
	}

	/** Resumes the paused tasks that may go on, and returns when one should ask again. */
	long poll(MeteredTask task) {
		long before = this.machine.nanoTime();
		Map<Long, Long> owners = task.thread.equals(Thread.currentThread()) ? this.inheritance.lookIfDue(this) : null;
		synchronized (this) {
			long now = this.machine.nanoTime();
			if (owners != null && !owners.isEmpty()) {
				PriorityInheritance.apply(owners, this.tasks.all(), before, now);
			}
			look(now);
			this.connections.grant(true, now);
			return pollNanos(task);
		}
	}

	synchronized long pollNanos(MeteredTask task) {
		return this.pauses.pollNanos(task);
	}

	/** Ends a task's pause, and returns false if it had already ended. */
	synchronized boolean withdraw(MeteredTask task) {
		boolean paused = task.isPaused();
		if (paused) {
			long now = this.machine.nanoTime();
			this.connections.withdraw(task);
			this.pauses.resume(task, now);
			this.connections.grant(false, now);
		}
		return paused;
	}

}
