package io.github.backpressure.internal.gate;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.constraint.Objection;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Usage.Measure;
import io.github.backpressure.internal.heap.HeapCharges;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.internal.limit.Call;
import io.github.backpressure.resource.Machine;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that have a permit, across all the queues that share CPU, heap and
 * connections. Its monitor guards the set of tasks and their pauses. No code of the
 * application's runs under it, and neither does a look at a thread.
 */
final class Budget {

	static final long ANY_VERSION = -1;

	final Machine machine;

	final Ledger ledger;

	final TaskMeter meter;

	final ForeignLoad foreign;

	final Rules rules;

	final Fairness fairness = new Fairness();

	private final Set<MeteredTask> tasks = new LinkedHashSet<>();

	private final Map<ConnectionPool, ConnectionLimit> pools = new WeakHashMap<>();

	private final Pauses pauses;

	private final PriorityInheritance inheritance = new PriorityInheritance();

	/** Counts reservations, so that a judgement can tell whether it is outdated. */
	private final AtomicLong version = new AtomicLong();

	private volatile long sweepAt;

	Budget(Machine machine) {
		LiveHeap heap = new LiveHeap((double) machine.maxHeap(), (double) machine.usedHeap(), machine.nanoTime());
		this.machine = machine;
		this.ledger = new Ledger(new Usage(), heap, new HeapCharges());
		this.meter = new TaskMeter(machine, heap);
		this.foreign = new ForeignLoad(machine);
		this.rules = new Rules(machine, this.foreign);
		this.pauses = new Pauses(this.tasks, this.rules);
		this.sweepAt = machine.nanoTime();
	}

	long version() {
		return this.version.get();
	}

	/** Adds a task, unless another was added since the version was read. */
	synchronized boolean tryReserve(MeteredTask task, long version) {
		if (version != ANY_VERSION && version != version()) {
			return false;
		}
		this.tasks.add(task);
		task.move(TaskState.RESERVED, task.since);
		this.version.incrementAndGet();
		return true;
	}

	void start(MeteredTask task) {
		long now = this.machine.nanoTime();
		sweepIfDue(now);
		if (this.machine.allocatedBytes(task.thread) < 0) {
			synchronized (this) {
				this.meter.shareOut(this.tasks, null);
			}
		}
		this.meter.start(task, now);
		task.queue.startedAt = now;
		task.kind.limit.setBaseline(task.queue.baseline());
		task.kind.limit.setCeiling(task.kind.ceiling(task.queue.thresholds.connections(), this.machine.cores()));
		task.call = task.kind.limit.onStart(task.queue.maxOfAKind(), now);
	}

	/** Brings a task's bytes up to date at a checkpoint, and begins a step or a wait. */
	void beginStep(MeteredTask task, boolean awaitsResult, long now) {
		if (task.cost.bytesCounter < 0 || this.meter.hasNewCollection()) {
			synchronized (this) {
				this.meter.readCollection(this.tasks, now);
				Wait wait = task.wait;
				boolean idle = task.state == TaskState.GUARDED && wait != null && !wait.allocates();
				this.meter.shareOut(this.tasks, idle ? null : task);
			}
		}
		synchronized (task) {
			this.meter.readBytes(task);
			task.heap.beginStep(awaitsResult);
		}
	}

	/** Learns from a task and takes back all that it has, and returns when it ended. */
	synchronized long finish(MeteredTask task, boolean succeeded) {
		long now = this.machine.nanoTime();
		Call call = task.call;
		if (call != null) {
			beginStep(task, false, now);
			this.meter.readCpu(task, now);
			task.call = null;
			task.kind.limit.onEnd(call, succeeded, now - task.cost.startedAt, task.queue.maxOfAKind(), now);
			remove(task, now);
			task.heap.teachKind(this.machine.currentTimeMillis());
			task.kind.learn(task.cost, task.heap.allocated(), now);
			this.pauses.resumeAll(now);
		}
		return now;
	}

	/** Takes back all that a task has, unless {@link #finish} did. */
	void release(MeteredTask task) {
		if (task.state != TaskState.RELEASED) {
			synchronized (this) {
				long now = this.machine.nanoTime();
				if (task.call != null) {
					task.kind.limit.onAbandon(task.call);
					task.call = null;
				}
				remove(task, now);
				this.pauses.resumeAll(now);
			}
		}
	}

	private void remove(MeteredTask task, long now) {
		withdraw(task);
		this.tasks.remove(task);
		task.move(TaskState.RELEASED, now);
		this.ledger.heap().onEnd(task.heap);
		// Connections that outlive a task are the application's.
		while (!task.connections.isEmpty()) {
			task.connections.forEach((pool) -> task.disconnect(pool, now));
		}
	}

	/** Looks at all tasks if that is due. Waiting ones are many, and seldom change. */
	void sweepIfDue(long now) {
		if (now - this.sweepAt >= 0 || this.meter.hasNewCollection()) {
			look(now);
		}
	}

	/**
	 * Looks at the tasks that use a core, or at all if that is due, and resumes those
	 * that may then go on.
	 * @return in how many nanoseconds another look may find that one has blocked
	 */
	long look(long now) {
		List<MeteredTask> seen = new ArrayList<>();
		synchronized (this) {
			this.meter.readCollection(this.tasks, now);
			boolean sweep = now - this.sweepAt >= 0;
			if (sweep) {
				sweep(now);
			}
			this.tasks.stream().filter((task) -> sweep || task.state == TaskState.RUNNING).forEach(seen::add);
		}
		long soon = Long.MAX_VALUE;
		for (MeteredTask task : seen) {
			this.meter.look(task, now);
			if (task.state == TaskState.RUNNING && task.kind.isMostlyBlocking()) {
				// One that has run for long may never block, and is looked at less often.
				soon = Math.min(soon, (now - task.since) / 4);
			}
		}
		synchronized (this) {
			this.pauses.resumeAll(this.machine.nanoTime());
		}
		return soon;
	}

	private void sweep(long now) {
		// Spaced so that sweeps take about 1% of a core, however many tasks run.
		this.sweepAt = now + TaskMeter.INTERVAL * Math.max(4, this.tasks.size() / 4);
		this.ledger.heap().limitTo((double) this.machine.usedHeap());
		this.meter.shareOut(this.tasks, null);
		if (this.foreign.isDue(now)) {
			this.tasks.stream().filter(MeteredTask::isUnderway).forEach((task) -> this.meter.readCpu(task, now));
			this.foreign.sample(this.meter.cpuNanos(), now);
		}
	}

	synchronized void resumeAll() {
		this.pauses.resumeAll(this.machine.nanoTime());
	}

	/**
	 * Takes a task to a checkpoint, where it may be paused. It first charges itself, and
	 * is then judged by sums that include it. So of two that race, at least one sees the
	 * other, and neither takes this lock unless it has to wait.
	 */
	void checkpoint(MeteredTask task, boolean mayPause) {
		long now = this.machine.nanoTime();
		beginStep(task, false, now);
		synchronized (task) {
			if (!task.isUnderway() || task.isPaused()) {
				return;
			}
			task.wait = (task.state == TaskState.GUARDED) ? task.wait : null;
			task.waitedNanos = now - task.since;
			task.move(TaskState.RUNNING, now);
		}
		Objection objection = (mayPause && !task.isExempt(now))
				? this.rules.judge(task, task.queue.thresholds, List.of(), now) : null;
		if (objection != null) {
			synchronized (task) {
				// Its charges must hold no others while it awaits the budget's lock.
				if (task.state == TaskState.RUNNING && task.wait != null) {
					task.move(TaskState.GUARDED, now);
				}
			}
			pause(task, objection.rule(), null);
		}
		else if (task.charged(Measure.BYTES) > task.granted) {
			task.renewGrant();
		}
	}

	/**
	 * Pauses a task, which goes on at once if a way out allows that.
	 * @param pool the pool of the connection that it wants, if any
	 */
	synchronized void pause(MeteredTask task, String rule, @Nullable ConnectionLimit pool) {
		boolean ownThread = task.thread.equals(Thread.currentThread());
		// A remote call may have paused it, while its own thread went on.
		if (ownThread) {
			withdraw(task);
		}
		if (task.isUnderway() && !task.isPaused()) {
			task.wanted = pool;
			this.pauses.pause(task, rule, this.machine.nanoTime());
			resumeAll();
		}
		if (ownThread) {
			this.meter.skipBytes(task);
		}
	}

	/** Resumes the paused tasks that may go on, and returns when one should ask again. */
	long poll(MeteredTask task) {
		long before = this.machine.nanoTime();
		Map<Long, Long> owners = task.thread.isAlive() ? this.inheritance.lookIfDue() : Map.of();
		if (!owners.isEmpty()) {
			synchronized (this) {
				PriorityInheritance.apply(owners, this.tasks, before, this.machine.nanoTime());
			}
		}
		look(this.machine.nanoTime());
		synchronized (this) {
			this.pools.values().forEach((pool) -> this.pauses.passShare(pool, this.machine.nanoTime()));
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
			this.pauses.resume(task, this.machine.nanoTime());
		}
		return paused;
	}

	/** Returns whether the backstop starts a head that the gate's own rules hold. */
	boolean isStalled(MeteredTask head, long now) {
		look(now);
		synchronized (this) {
			return Backstop.starts(head, this.tasks, now);
		}
	}

	/** Counts bytes as live outside tasks, until a collection shows otherwise. */
	synchronized void keep(double bytes) {
		this.ledger.heap().keep(bytes, (double) this.machine.usedHeap());
	}

	/** Returns the bytes that running tasks hold. */
	long heldByTasks() {
		look(this.machine.nanoTime());
		synchronized (this) {
			return Math.round(this.tasks.stream().mapToDouble(MeteredTask::held).sum());
		}
	}

	synchronized ConnectionLimit limitOf(ConnectionPool pool) {
		return this.pools.computeIfAbsent(pool, ConnectionLimit::new);
	}

	/** Returns the part that tasks hold of the fullest pool, or NaN if none is known. */
	synchronized double connectionLoad() {
		return this.pools.values()
			.stream()
			.mapToDouble(ConnectionLimit::load)
			.filter(Double::isFinite)
			.max()
			.orElse(Double.NaN);
	}

}
