package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.resource.Machine;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Holds running tasks for want of a core, heap, a connection or a slot for a retry, and
 * resumes them in order. A held task keeps its locks, so every wait has ways out:
 * {@link PriorityInheritance}, and the {@link Backstop}. The task that was paused last
 * polls for all. Guarded by the budget's lock.
 */
final class Pauses {

	/** Within this time a woken task shows what it allocates, and others may follow. */
	private static final long TURN = TimeUnit.SECONDS.toNanos(1);

	/** How soon one of the paused tasks checks whether a running one has blocked. */
	private static final long CORE_POLL = TimeUnit.MICROSECONDS.toNanos(500);

	private final List<MeteredTask> paused = new ArrayList<>();

	private final Machine machine;

	private final TaskTable tasks;

	private final HeapRule heap;

	Pauses(Machine machine, TaskTable tasks, HeapRule heap) {
		this.machine = machine;
		this.tasks = tasks;
		this.heap = heap;
	}

	/** Lets a task that is at a checkpoint go on, or pauses it. */
	void arrive(MeteredTask task, long now) {
		boolean othersFirst = needsCore(task) && task.kind.pausedForCore > 0 && !task.mustGoOn(now);
		String lacking = othersFirst ? Readings.CPU : lacking(task, this.heap.new Largest(now), now);
		if (lacking == null) {
			this.tasks.move(task, State.RUNNING, now);
			return;
		}
		pause(task, lacking, now);
		// It may have been what the others were waiting for.
		resumeAll(now);
	}

	/** Pauses a task until fewer calls are in flight than when its last was refused. */
	void awaitRetry(MeteredTask task, long now) {
		pause(task, Objection.CONCURRENCY, now);
		resumeAll(now);
	}

	/** Resumes every paused task that may go on. */
	void resumeAll(long now) {
		HeapRule.Largest largest = null;
		Kind lacksCores = null;
		for (int i = 0; i < this.paused.size(); i++) {
			MeteredTask task = this.paused.get(i);
			if (task.isPausedFor(Readings.CONNECTIONS)
					|| (task.kind.equals(lacksCores) && task.isPausedFor(Readings.CPU) && !task.mustGoOn(now))) {
				continue;
			}
			largest = (largest != null) ? largest : this.heap.new Largest(now);
			String lacking = lacking(task, largest, now);
			if (lacking == null) {
				i--;
				resume(task, now);
				largest = null;
			}
			else if (lacking.equals(Readings.CPU)) {
				lacksCores = task.kind;
			}
			else if (!task.isPausedFor(lacking)) {
				setReason(task, lacking);
				this.tasks.recharge(task, now);
			}
		}
	}

	/** Returns the resource that a task must wait for, or null. */
	private @Nullable String lacking(MeteredTask task, HeapRule.Largest largest, long now) {
		GatedQueue queue = task.queue;
		if (task.mustGoOn(now)) {
			return (task.isExempt(now) || inheritsHeap(task, largest, now)) ? null : Readings.HEAP;
		}
		if (task.isPausedFor(Objection.CONCURRENCY)) {
			boolean mayRetry = task.call == null || task.kind.limit.mayRetry(task.call)
					|| task.kind.isOverdue(now - task.stateSince);
			return mayRetry ? null : Objection.CONCURRENCY;
		}
		int running = 0;
		int woken = 0;
		for (MeteredTask other : this.tasks.running()) {
			if (other.kind.equals(task.kind) && other.index != task.index) {
				running++;
				woken += (other.woken && now - other.stateSince < TURN) ? 1 : 0;
			}
		}
		Thresholds thresholds = queue.thresholds;
		if (needsCore(task) && !Double.isNaN(thresholds.cpu()) && woken >= this.machine.cores()) {
			return Readings.CPU;
		}
		// One task of a kind needs no room to grow, or another kind could starve it.
		return (Double.isNaN(thresholds.heap()) || this.heap.allows(task, running > 0, largest, now)) ? null
				: Readings.HEAP;
	}

	/**
	 * Returns whether a task that another thread waits for goes on, whatever room it
	 * lacks. If only tasks wait, it does not exhaust the heap while others can free some.
	 */
	private boolean inheritsHeap(MeteredTask task, HeapRule.Largest largest, long now) {
		if (Double.isNaN(task.queue.thresholds.heap()) || this.heap.allows(task, false, largest, now)) {
			return true;
		}
		boolean goesOn = task.awaitedUrgently || this.heap.fitsCeiling(task)
				|| this.tasks.all()
					.stream()
					.allMatch((other) -> other.equals(task) || other.isPaused() || other.isParked());
		if (goesOn) {
			task.queue.onDeadlock(now + Backstop.END);
		}
		return goesOn;
	}

	/** A task that holds a connection waits for no core, as others wait for that. */
	private static boolean needsCore(MeteredTask task) {
		return task.woken && task.state != State.RUNNING && task.connections == 0;
	}

	/** Marks a task as paused. The caller sees to its resumption. */
	void pause(MeteredTask task, String resource, long now) {
		this.paused.add(task);
		task.queue.paused.incrementAndGet();
		setReason(task, resource);
		this.tasks.move(task, State.PAUSED, now);
	}

	void resume(MeteredTask task, long now) {
		if (task.call != null && task.isPausedFor(Objection.CONCURRENCY)) {
			task.kind.limit.onRetry(task.call);
		}
		int index = this.paused.indexOf(task);
		this.paused.remove(index);
		if (index > 0 && index == this.paused.size()) {
			LockSupport.unpark(this.paused.get(index - 1).thread);
		}
		endPause(task, now);
		this.tasks.move(task, State.RUNNING, now);
		if (!task.thread.equals(Thread.currentThread())) {
			LockSupport.unpark(task.thread);
		}
	}

	private static void endPause(MeteredTask task, long now) {
		setReason(task, "");
		task.pausedNanos += now - task.stateSince;
		task.queue.pausedNanos.addAndGet(now - task.stateSince);
		task.queue.paused.decrementAndGet();
		task.heap.beginStep(now);
		task.cpuReadAt = now;
	}

	private static void setReason(MeteredTask task, String resource) {
		task.kind.countPaused(task.pausedFor, -1);
		task.pausedFor = resource;
		task.kind.countPaused(resource, 1);
	}

	/** Returns how long a paused task waits before it polls. */
	long pollNanos(MeteredTask task) {
		if (!task.thread.isAlive()) {
			// A simulated task cannot be woken to take over, so all take turns.
			return Math.max(1, this.paused.size())
					* (task.isPausedFor(Readings.CPU) ? CORE_POLL : Objection.SOON.toNanos());
		}
		if (this.paused.isEmpty() || !task.equals(this.paused.get(this.paused.size() - 1))) {
			return Backstop.PATIENCE;
		}
		boolean forCore = this.paused.stream().anyMatch((other) -> other.isPausedFor(Readings.CPU));
		return forCore ? CORE_POLL : Objection.SOON.toNanos();
	}

}
