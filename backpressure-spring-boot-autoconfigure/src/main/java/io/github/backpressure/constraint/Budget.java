package io.github.backpressure.constraint;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.internal.SparingLog;
import io.github.backpressure.resource.Machine;

/**
 * The CPU and heap that running tasks have reserved, across all the queues that share it.
 */
final class Budget {

	/*
	 * The lock guards the measurements of tracked tasks and the three learners. A tracker
	 * of the application's is called outside the lock, and its tasks are added up anew
	 * each time.
	 *
	 * A task joins the tracker before the version moves, so whoever reads the new version
	 * also sees the task.
	 */

	static final long ANY_VERSION = -1;

	final TaskTracker tracker;

	final Fairness fairness = new Fairness();

	private final Machine machine;

	private final AtomicLong version = new AtomicLong();

	private final SparingLog trackerFailures = SparingLog.once(Budget.class);

	private final Object lock;

	private final TaskMeter meter;

	private final HeapLearner heap;

	private final ForeignLoad foreign;

	Budget(Machine machine, TaskTracker tracker) {
		this.machine = machine;
		this.tracker = tracker;
		this.lock = (tracker instanceof Roster roster) ? roster.lock : new Object();
		this.meter = new TaskMeter(machine);
		this.heap = new HeapLearner(machine);
		this.foreign = new ForeignLoad(machine);
	}

	long version() {
		return this.version.get();
	}

	/**
	 * Adds a task, and returns whether no other was added since the version was read. If
	 * one was, the caller must release it again.
	 */
	boolean tryReserve(TrackedTask task, long version) {
		add(task);
		if (version == ANY_VERSION) {
			this.version.incrementAndGet();
			return true;
		}
		return this.version.compareAndSet(version, version + 1);
	}

	private void add(TrackedTask task) {
		task.released = false;
		try {
			this.tracker.add(task);
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			report(ex);
		}
	}

	void release(TrackedTask task) {
		// Should the tracker fail to let go of it, it still counts for nothing.
		task.released = true;
		try {
			this.tracker.remove(task);
		}
		catch (RuntimeException | OutOfMemoryError ex) {
			report(ex);
		}
	}

	void start(TrackedTask task) {
		Roster roster = roster();
		synchronized (this.lock) {
			this.meter.start(task, roster);
		}
	}

	Usage finish(TrackedTask task) {
		long now = this.machine.nanoTime();
		Roster roster = roster();
		synchronized (this.lock) {
			// A collection must be read while this task still explains what survived it.
			learnFromCollection(roster, now);
			Usage usage = this.meter.finish(task, roster, now);
			this.heap.onEnd(task);
			return usage;
		}
	}

	/**
	 * Looks at the running tasks, and adds up their load as a gate's head would meet it.
	 */
	Outlook outlook(Gate gate, long now) {
		Roster roster = roster();
		synchronized (this.lock) {
			this.meter.look(roster, now, false);
			learnFromCollection(roster, now);
			if (this.foreign.isDue(now)) {
				this.foreign.sample(this.meter.accountCpu(roster.wakeAll(), now), now);
			}
			return roster.outlook(gate, this.machine, this.foreign.cores(), this.heap.base(), now);
		}
	}

	/** Returns the heap that running tasks hold, as far as is known. */
	long heldByTasks() {
		Roster roster = roster();
		synchronized (this.lock) {
			this.meter.look(roster, this.machine.nanoTime(), false);
			return Math.round(roster.running().stream().mapToDouble(TrackedTask::keptBytes).sum());
		}
	}

	/** Returns the heap that running tasks should give back within so long. */
	double leavingBytes(double nanos, long now) {
		Roster roster = roster();
		synchronized (this.lock) {
			double bytes = 0;
			for (TrackedTask task : roster.running()) {
				// One that is as long overdue has stalled, and may stay for ever.
				if (task.isUnderway() && Math.abs(task.kind.wallNanos - task.age(now)) < nanos) {
					bytes += task.knownBytes;
				}
			}
			return bytes;
		}
	}

	private void learnFromCollection(Roster roster, long now) {
		if (this.heap.hasNews()) {
			this.meter.look(roster, now, true);
			this.heap.learn(roster.wakeAll());
		}
	}

	private Roster roster() {
		if (this.tracker instanceof Roster roster) {
			return roster;
		}
		try {
			return new Roster(List.copyOf(this.tracker.running()));
		}
		catch (RuntimeException ex) {
			report(ex);
			return new Roster(List.of());
		}
	}

	private void report(Throwable failure) {
		if (failure instanceof RuntimeException) {
			this.trackerFailures.log(Level.WARNING, () -> "The task tracker failed, and holds nothing back meanwhile",
					failure);
		}
	}

}
