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
	 * The lock guards the measurements of tracked tasks and the three learners. The
	 * tracker may be the application's, so it is called outside the lock.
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

	private final Object lock = new Object();

	private final TaskMeter meter;

	private final HeapLearner heap;

	private final ForeignLoad foreign;

	Budget(Machine machine, TaskTracker tracker) {
		this.machine = machine;
		this.tracker = tracker;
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
		List<TrackedTask> running = running();
		synchronized (this.lock) {
			this.meter.start(task, running);
		}
	}

	Usage finish(TrackedTask task) {
		long now = this.machine.nanoTime();
		List<TrackedTask> running = running();
		synchronized (this.lock) {
			// A collection must be read while this task still explains what survived it.
			learnFromCollection(running, now);
			this.heap.onEnd(task);
			return this.meter.finish(task, running, now);
		}
	}

	/**
	 * Looks at the running tasks, and adds up their load as a gate's head would meet it.
	 */
	Outlook outlook(Gate gate, long now) {
		List<TrackedTask> running = running();
		synchronized (this.lock) {
			this.meter.look(running, now, false);
			learnFromCollection(running, now);
			if (this.foreign.isDue(now)) {
				this.foreign.sample(this.meter.accountCpu(running, now), now);
			}
			return Outlook.of(running, gate, this.machine, this.foreign.cores(), this.heap.base(), now);
		}
	}

	/** Returns the heap that running tasks hold, as far as is known. */
	long heldByTasks() {
		List<TrackedTask> running = running();
		synchronized (this.lock) {
			this.meter.look(running, this.machine.nanoTime(), false);
			return Math.round(running.stream().mapToDouble((task) -> task.kind.keep * task.allocated).sum());
		}
	}

	private void learnFromCollection(List<TrackedTask> running, long now) {
		if (this.heap.hasNews()) {
			this.meter.look(running, now, true);
			this.heap.learn(running);
		}
	}

	private List<TrackedTask> running() {
		try {
			return List.copyOf(this.tracker.running());
		}
		catch (RuntimeException ex) {
			report(ex);
			return List.of();
		}
	}

	private void report(Throwable failure) {
		if (failure instanceof RuntimeException) {
			this.trackerFailures.log(Level.WARNING, () -> "The task tracker failed, and holds nothing back meanwhile",
					failure);
		}
	}

}
