package io.github.backpressure.internal.gate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Measures running tasks from their threads' counters and from garbage collections.
 * Methods that are given all tasks run under the budget's lock, and the others need none.
 */
final class TaskMeter {

	/** A thread's use of the CPU is not measured over less than this. */
	static final long INTERVAL = TimeUnit.MICROSECONDS.toNanos(500);

	private final Machine machine;

	private final LiveHeap heap;

	/** The CPU time that tasks have used, in nanoseconds. */
	private final LongAdder cpuNanos = new LongAdder();

	private volatile long collections = -1;

	/** The process's count of bytes when it was last shared out, or -1. */
	private long processBytes = -1;

	TaskMeter(Machine machine, LiveHeap heap) {
		this.machine = machine;
		this.heap = heap;
	}

	void start(MeteredTask task, long now) {
		synchronized (task) {
			task.cost.bytesCounter = this.machine.allocatedBytes(task.thread);
			task.cost.cpuCounter = this.machine.cpuNanos(task.thread);
			task.cost.cpuReadAt = now;
			task.cost.lookedAt = now;
			task.cost.startedAt = now;
			task.grant(now);
		}
	}

	/** Brings up to date what a task has allocated. The caller holds its lock. */
	void readBytes(MeteredTask task) {
		long counter = (task.cost.bytesCounter >= 0) ? this.machine.allocatedBytes(task.thread) : -1;
		// What a paused task's thread allocates is the garbage of its polls.
		task.heap.add(task.isPaused() ? 0 : Math.max(0, counter - task.cost.bytesCounter));
		task.cost.bytesCounter = Math.max(counter, task.cost.bytesCounter);
	}

	/**
	 * Leaves out what a task's thread has allocated since it was last read. That is the
	 * gate's own garbage, which would make a light method seem to handle data.
	 */
	void skipBytes(MeteredTask task) {
		synchronized (task) {
			task.cost.bytesCounter = Math.max(task.cost.bytesCounter, this.machine.allocatedBytes(task.thread));
		}
	}

	/** Returns the CPU time that a task has used since it was last read. */
	long readCpu(MeteredTask task, long now) {
		synchronized (task) {
			TaskCost cost = task.cost;
			long total = cost.busyNanos + ((task.state == TaskState.RUNNING) ? now - task.since : 0);
			long used = Math.max(0, (cost.cpuCounter >= 0) ? this.machine.cpuNanos(task.thread) - cost.cpuCounter
					: total - cost.cpuNanos);
			cost.cpuCounter += (cost.cpuCounter >= 0) ? used : 0;
			cost.cpuNanos += used;
			cost.cpuReadAt = now;
			this.cpuNanos.add(used);
			return used;
		}
	}

	long cpuNanos() {
		return this.cpuNanos.sum();
	}

	/** Sees whether a task computes or waits, and what it has allocated. */
	void look(MeteredTask task, long now) {
		TaskState seen = task.state;
		long since = task.since;
		// The thread tells of its own guarded waits, and of no others.
		boolean untold = seen == TaskState.RUNNING || seen == TaskState.BLOCKED
				|| (seen == TaskState.GUARDED && task.wait == Wait.REMOTE);
		boolean busy = untold && (isBusy(task, now) || task.inGate);
		synchronized (task) {
			if (task.isUnderway() && task.state == seen && task.since == since) {
				readBytes(task);
				noteKept(task, now);
				TaskState state = busy ? TaskState.RUNNING : seen;
				if (untold && !busy) {
					task.cost.noteWait(task.heap.allocated());
					task.wait = (task.remoteCalls.get() > 0) ? Wait.REMOTE : null;
					state = (task.wait != null) ? TaskState.GUARDED : TaskState.BLOCKED;
				}
				task.move(state, Math.max(now, since));
			}
		}
	}

	/** Loading classes, or waiting for that, takes a while, so it counts for a tenth. */
	private void noteKept(MeteredTask task, long now) {
		long nanos = Math.max(0, Math.min(now - task.cost.lookedAt, now - task.since));
		task.cost.lookedAt = now;
		if (task.state == TaskState.RUNNING || task.state == TaskState.BLOCKED) {
			boolean sleeps = task.state == TaskState.BLOCKED && task.thread.getState() != Thread.State.BLOCKED;
			task.heap.noteKept(sleeps ? nanos : nanos / 10, this.machine.currentTimeMillis());
		}
	}

	private boolean isBusy(MeteredTask task, long now) {
		Activity activity = this.machine.activity(task.thread);
		if (activity != Activity.NATIVE || task.kind.isBrief()) {
			return activity == Activity.RUNNING;
		}
		// A socket read and a compression look alike, but only one of them uses the CPU.
		long span = now - task.cost.cpuReadAt;
		return (span < INTERVAL) ? task.state == TaskState.RUNNING : readCpu(task, now) > span / 10;
	}

	/**
	 * Shares out what the process has allocated. Virtual threads count no bytes, so their
	 * tasks are charged all of it: those that use a core if any do, else all alike. A
	 * task that waits for a future may be having its data built by another thread.
	 */
	void shareOut(Collection<MeteredTask> tasks, @Nullable MeteredTask caller) {
		long before = this.processBytes;
		this.processBytes = this.machine.allocatedBytes();
		long bytes = (before < 0) ? 0 : this.processBytes - before;
		List<MeteredTask> virtual = new ArrayList<>();
		List<MeteredTask> busy = new ArrayList<>();
		List<MeteredTask> borrowers = new ArrayList<>();
		for (MeteredTask task : tasks) {
			if (task.isUnderway() && !task.isPaused() && task.cost.bytesCounter < 0) {
				(task.state == TaskState.RUNNING || task.equals(caller) ? busy : virtual).add(task);
			}
			else if (task.isUnderway() && task.awaitsFuture()) {
				borrowers.add(task);
			}
		}
		List<MeteredTask> charged = busy.isEmpty() ? virtual : busy;
		for (MeteredTask task : charged) {
			synchronized (task) {
				task.heap.add(Math.max(0, bytes) / charged.size());
			}
		}
		borrowers.forEach((task) -> task.cost.borrowedBytes += bytes / borrowers.size());
	}

	boolean hasNewCollection() {
		GarbageCollection collection = this.machine.lastCollection();
		return collection != null && collection.count() != this.collections;
	}

	/**
	 * Charges the tasks for what a new collection left. They were last read before it.
	 */
	void readCollection(Collection<MeteredTask> tasks, long now) {
		GarbageCollection collection = this.machine.lastCollection();
		if (collection == null || collection.count() == this.collections) {
			return;
		}
		this.collections = collection.count();
		// It is not known which kind holds the bytes, so each is charged as if it did.
		Map<Kind, Long> allocated = new HashMap<>();
		tasks.forEach((task) -> allocated.merge(task.kind, task.heap.allocated(), Long::sum));
		double live = this.heap.inTasks(collection, tasks.stream().mapToDouble(MeteredTask::held).sum());
		double mostHeld = 0;
		for (MeteredTask task : tasks) {
			synchronized (task) {
				mostHeld += task.heap.mostHeld() - task.heap.allocated();
				task.heap.onCollection(live, (double) allocated.getOrDefault(task.kind, 0L));
			}
		}
		shareOut(tasks, null);
		double held = 0;
		for (MeteredTask task : tasks) {
			synchronized (task) {
				readBytes(task);
				mostHeld += task.heap.allocated();
				held += task.heap.held();
				task.move(task.state, now);
			}
		}
		this.heap.rebase(collection, mostHeld, held, now);
	}

}
