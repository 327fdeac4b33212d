package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.internal.heap.TaskHeap;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.Machine.GarbageCollection;

/** Measures running tasks from their threads' counters. Guarded by the budget's lock. */
final class TaskMeter {

	/** Waiting tasks are many and seldom change, so they are read at most this often. */
	private static final long SWEEP_INTERVAL = TimeUnit.MILLISECONDS.toNanos(2);

	/** Spaces sweeps so that they take about 1% of a core however many tasks run. */
	private static final long SWEEP_INTERVAL_PER_TASK = TimeUnit.MICROSECONDS.toNanos(100);

	/** The use of the CPU in native code is not measured over less than this. */
	private static final long MIN_NATIVE_SPAN = TimeUnit.MICROSECONDS.toNanos(500);

	private final Machine machine;

	private final TaskTable tasks;

	private final LiveHeap heap;

	private long sweptAt;

	private long collections = -1;

	/** The CPU time of tasks since it was last taken, in nanoseconds. */
	private long cpuNanos;

	/** The process's count of bytes when it was last shared out, or -1. */
	private long processBytes = -1;

	TaskMeter(Machine machine, TaskTable tasks, LiveHeap heap) {
		this.machine = machine;
		this.tasks = tasks;
		this.heap = heap;
		this.sweptAt = machine.nanoTime();
	}

	void start(MeteredTask task, long now) {
		readCollection(now);
		if (this.tasks.all().size() == 1) {
			this.heap.onIdle((double) this.machine.usedHeap());
		}
		long counter = this.machine.allocatedBytes(task.thread);
		if (counter < 0) {
			shareOut(null);
		}
		task.heap.start(counter, now);
		task.cpuAtStart = this.machine.cpuNanos(task.thread);
		task.cpu = task.cpuAtStart;
		task.cpuReadAt = now;
		task.startedAt = now;
		this.tasks.move(task, State.RUNNING, now);
	}

	/** Reads the calling thread's own task, at a checkpoint or at its end. */
	void readOwn(MeteredTask task, long now) {
		readCollection(now);
		if (task.heap.counterAtStart < 0) {
			shareOut((task.state != State.GUARDED || task.wait == Wait.RESULT) ? task : null);
		}
		readAllocation(task);
		task.seenBusy = false;
	}

	/** Reads the tasks that use a core, and the others if that is due. */
	void look(long now) {
		readCollection(now);
		List<MeteredTask> tasks = this.tasks.running();
		if (now - this.sweptAt >= Math.max(SWEEP_INTERVAL, this.tasks.all().size() * SWEEP_INTERVAL_PER_TASK)) {
			this.sweptAt = now;
			this.heap.limitTo((double) this.machine.usedHeap());
			tasks = this.tasks.all();
		}
		boolean sharedOut = false;
		// Downward, as a task that has blocked leaves the list of running ones.
		for (int i = tasks.size() - 1; i >= 0; i--) {
			MeteredTask task = tasks.get(i);
			if (task.isUnderway() && task.heap.counterAtStart < 0 && !sharedOut) {
				shareOut(null);
				sharedOut = true;
			}
			look(task, now);
		}
	}

	private void look(MeteredTask task, long now) {
		State state = task.state;
		if (state == State.RUNNING || state == State.BLOCKED) {
			// In this order, nothing that follows a wait is counted as coming before it.
			readAllocation(task);
			state = (task.inGate || isBusy(task, now)) ? State.RUNNING : State.BLOCKED;
			task.busyNanos += (task.seenBusy && state == State.RUNNING) ? now - task.seenBusyAt : 0;
			task.seenBusyAt = now;
			// A contended monitor frees the core, but is no wait for an input.
			task.heap.look(state == State.BLOCKED && task.thread.getState() != Thread.State.BLOCKED, now);
		}
		else if (state == State.GUARDED && task.wait == Wait.RESULT) {
			readAllocation(task);
		}
		task.seenBusy = state == State.RUNNING;
		this.tasks.move(task, state, now);
	}

	private boolean isBusy(MeteredTask task, long now) {
		boolean wasBusy = task.state == State.RUNNING;
		boolean computes = task.kind.mayCompute();
		if (!wasBusy && !computes && task.isMetered()) {
			return false;
		}
		Activity activity = this.machine.activity(task.thread);
		if (activity == Activity.WAITING || (activity == Activity.NATIVE && !computes)) {
			return false;
		}
		// A socket read and a compression look alike, but only one of them uses the CPU.
		long span = now - task.cpuReadAt;
		if (span < MIN_NATIVE_SPAN) {
			return wasBusy || activity == Activity.RUNNING;
		}
		return readCpu(task, now) > span / 10 || activity == Activity.RUNNING;
	}

	/** Returns the CPU time that a task has used since it was last read. */
	long readCpu(MeteredTask task, long now) {
		long used = (task.state == State.RUNNING) ? now - task.cpuReadAt : 0;
		if (task.isMetered()) {
			used = Math.max(0, this.machine.cpuNanos(task.thread) - task.cpu);
			task.cpu += used;
			this.cpuNanos += used;
		}
		task.cpuSinceWaking += used;
		task.cpuReadAt = now;
		return used;
	}

	/** Returns the CPU time that all tasks have used since the last call. */
	long takeCpuNanos(long now) {
		for (MeteredTask task : this.tasks.all()) {
			if (task.isUnderway()) {
				readCpu(task, now);
			}
		}
		long used = this.cpuNanos;
		this.cpuNanos = 0;
		return used;
	}

	private void readAllocation(MeteredTask task) {
		TaskHeap heap = task.heap;
		if (heap.counterAtStart >= 0) {
			heap.allocated = Math.max(heap.allocated, this.machine.allocatedBytes(task.thread) - heap.counterAtStart);
		}
	}

	/**
	 * Virtual threads count no bytes, so their tasks are charged all that the process has
	 * allocated: those that use a core if any do, else all alike.
	 */
	private void shareOut(@Nullable MeteredTask caller) {
		long before = this.processBytes;
		this.processBytes = this.machine.allocatedBytes();
		if (before < 0 || this.processBytes <= before) {
			return;
		}
		List<MeteredTask> charged = unmetered(this.tasks.running());
		if (caller != null && !charged.contains(caller)) {
			charged.add(caller);
		}
		charged = charged.isEmpty() ? unmetered(this.tasks.all()) : charged;
		for (MeteredTask task : charged) {
			task.heap.allocated += (this.processBytes - before) / charged.size();
		}
	}

	private static List<MeteredTask> unmetered(List<MeteredTask> tasks) {
		List<MeteredTask> unmetered = new ArrayList<>(tasks);
		unmetered.removeIf((task) -> !task.isUnderway() || task.isPaused() || task.heap.counterAtStart >= 0);
		return unmetered;
	}

	private void readCollection(long now) {
		GarbageCollection collection = this.machine.lastCollection();
		if (collection == null || collection.count() == this.collections) {
			return;
		}
		this.collections = collection.count();
		List<MeteredTask> tasks = this.tasks.all();
		double mostHeld = 0;
		for (MeteredTask task : tasks) {
			mostHeld += task.heap.mostHeld();
		}
		this.heap.apportion(collection, tasks.stream().map((task) -> task.heap).toList());
		if (this.processBytes >= 0) {
			shareOut(null);
		}
		double held = 0;
		for (MeteredTask task : tasks) {
			readAllocation(task);
			mostHeld += task.heap.allocatedSinceCollection();
			held += task.heap.held();
		}
		this.heap.rebase(collection, mostHeld, held, now);
		tasks.forEach((task) -> this.tasks.recharge(task, now));
	}

}
