package io.github.backpressure.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.github.backpressure.replay.Job.Compute;
import io.github.backpressure.replay.Job.Wait;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.Machine.GarbageCollection;
import org.jspecify.annotations.Nullable;

/**
 * Cores that are shared evenly, and a generational heap that is collected in no time.
 * Running out of heap is counted, and the jobs go on.
 */
final class SimulatedMachine implements Machine {

	private static final double YOUNG = 0.25;

	private final double cores;

	private final long maxHeap;

	private final List<SimulatedTask> tasks = new ArrayList<>();

	private final Map<Thread, SimulatedTask> tasksByThread = new HashMap<>();

	private final Deque<Thread> spareThreads = new ArrayDeque<>();

	private long now;

	private double processCpu;

	private double foreignCores;

	private double baseHeap;

	private double used;

	private double oldGarbage;

	private double peakLive;

	private @Nullable GarbageCollection lastCollection;

	SimulatedMachine(double cores, long maxHeap) {
		this.cores = cores;
		this.maxHeap = maxHeap;
	}

	/** Sets the cores that work outside the queues asks for. */
	void setForeignCores(double foreignCores) {
		this.foreignCores = foreignCores;
	}

	/** Sets the live heap outside the jobs. What is freed stays until collected. */
	void setBaseHeap(long bytes) {
		double growth = bytes - this.baseHeap;
		this.baseHeap = bytes;
		if (growth > 0) {
			this.used += growth;
			collect(false);
		}
		else {
			this.oldGarbage -= growth;
		}
	}

	/** Returns the peak of live data as a fraction of the heap; over 1, it ran out. */
	double peakLive() {
		return this.peakLive / this.maxHeap;
	}

	/** Adds a task, whose thread is the {@link #currentThread()}. */
	void attach(SimulatedTask task) {

		this.tasksByThread.put(this.spareThreads.pop(), task);
		this.tasks.add(task);
	}

	void detach(SimulatedTask task) {
		this.tasks.remove(task);
		this.tasksByThread.remove(task.thread);
		this.spareThreads.addLast(task.thread);
		this.oldGarbage += task.promoted;
	}

	/** Returns how long it is until a step ends or the young generation is full. */
	long nanosToNextEvent() {
		double speed = speed();
		double nanos = Long.MAX_VALUE;
		double bytesPerNano = 0;
		for (SimulatedTask task : this.tasks) {
			Compute compute = task.computing;
			nanos = Math.min(nanos, (compute != null) ? task.nanosLeft / speed : task.nanosLeft);
			bytesPerNano += (compute != null) ? speed * compute.bytes() / Math.max(1, compute.cpuNanos()) : 0;
		}
		if (bytesPerNano > 0) {
			nanos = Math.min(nanos, Math.max(0, collectAt() - this.used) / bytesPerNano);
		}
		return (long) Math.ceil(nanos);
	}

	/** Lets time pass, no further than the next event. */
	void advance(long nanos) {
		double speed = speed();
		this.now += nanos;
		this.processCpu += nanos * speed * this.foreignCores;
		for (SimulatedTask task : this.tasks) {
			Compute compute = task.computing;
			double done = Math.min(task.nanosLeft, (compute != null) ? nanos * speed : nanos);
			task.nanosLeft -= done;
			if (compute != null) {
				double bytes = done * compute.bytes() / Math.max(1, compute.cpuNanos());
				task.cpuNanos += done;
				task.allocated += bytes;
				task.live += bytes * compute.keep();
				this.processCpu += done;
				this.used += bytes;
			}
		}
		this.peakLive = Math.max(this.peakLive, live());
		if (this.used >= collectAt() - 1) {
			collect(false);
		}
	}

	/** Begins a step that takes time. */
	void begin(SimulatedTask task, Job.Step step) {
		task.computing = (step instanceof Compute compute) ? compute : null;
		task.nanosLeft = (step instanceof Wait wait) ? wait.nanos().applyAsLong(this.tasks.size() - computing())
				: Math.max(1, ((Compute) step).cpuNanos());
	}

	private int computing() {
		int computing = 0;
		for (SimulatedTask task : this.tasks) {
			computing += (task.computing != null) ? 1 : 0;
		}
		return computing;
	}

	/** Returns the part of a core that each thread gets that wants one. */
	private double speed() {
		return Math.min(1, this.cores / (computing() + this.foreignCores));
	}

	private double live() {
		double live = this.baseHeap;
		for (SimulatedTask task : this.tasks) {
			live += task.live;
		}
		return live;
	}

	private double collectAt() {
		double after = (this.lastCollection != null) ? this.lastCollection.usedAfter() : 0;
		return after + Math.max(0.02 * this.maxHeap, Math.min(YOUNG * this.maxHeap, this.maxHeap - after));
	}

	private void collect(boolean asked) {
		boolean full = asked || (this.oldGarbage > 0 && live() + this.oldGarbage > 0.98 * this.maxHeap);
		this.oldGarbage = full ? 0 : this.oldGarbage;
		this.tasks.forEach((task) -> task.promoted = task.live);
		this.used = live() + this.oldGarbage;
		long count = (this.lastCollection != null) ? this.lastCollection.count() : 0;
		this.lastCollection = new GarbageCollection(count + 1, Math.round(this.used), full);
	}

	@Override
	public long nanoTime() {
		return this.now;
	}

	@Override
	public double cores() {
		return this.cores;
	}

	@Override
	public long processCpuNanos() {
		return Math.round(this.processCpu);
	}

	@Override
	public long maxHeap() {
		return this.maxHeap;
	}

	@Override
	public long usedHeap() {
		return Math.min(this.maxHeap, Math.round(this.used));
	}

	@Override
	public @Nullable GarbageCollection lastCollection() {
		return this.lastCollection;
	}

	@Override
	public void collectGarbage() {
		collect(true);
	}

	@Override
	public Thread currentThread() {
		if (this.spareThreads.isEmpty()) {
			this.spareThreads.push(new Thread("simulated"));
		}
		return this.spareThreads.element();
	}

	@Override
	public long cpuNanos(Thread thread) {
		SimulatedTask task = this.tasksByThread.get(thread);
		return (task != null) ? Math.round(task.cpuNanos) : 0;
	}

	@Override
	public long allocatedBytes(Thread thread) {
		SimulatedTask task = this.tasksByThread.get(thread);
		return (task != null) ? Math.round(task.allocated) : 0;
	}

	@Override
	public long allocatedBytes() {
		return -1;
	}

	@Override
	public Activity activity(Thread thread) {
		SimulatedTask task = this.tasksByThread.get(thread);
		return (task != null && task.computing == null) ? Activity.WAITING : Activity.RUNNING;
	}

}
