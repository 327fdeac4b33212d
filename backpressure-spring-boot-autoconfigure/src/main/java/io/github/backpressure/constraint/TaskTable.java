package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.List;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Readings;

/**
 * The tasks that have a permit, and the sums of their charges. Each change of a task
 * updates the sums, so a judgement does not have to pass over the many that wait. Guarded
 * by the budget's lock.
 */
final class TaskTable {

	/**
	 * The cores of a task that is about to block, as its kind does. Were it a whole core,
	 * waking a thread to see it block would cost more than the task.
	 */
	private static final double BRIEF_CORES = 0.25;

	final LoadSum total = new LoadSum();

	private final List<MeteredTask> all = new ArrayList<>();

	private final List<MeteredTask> running = new ArrayList<>();

	private final LiveHeap heap;

	TaskTable(LiveHeap heap) {
		this.heap = heap;
	}

	List<MeteredTask> all() {
		return this.all;
	}

	/** Returns the tasks that are using a core. */
	List<MeteredTask> running() {
		return this.running;
	}

	void add(MeteredTask task, long now) {
		this.all.add(task);
		task.index = this.all.size() - 1;
		task.stateSince = now;
		recharge(task, now);
	}

	/** Removes a task, if it is in the table. It allocates nothing. */
	void remove(MeteredTask task) {
		if (task.index < 0) {
			return;
		}
		MeteredTask last = this.all.remove(this.all.size() - 1);
		if (last.index != task.index) {
			this.all.set(task.index, last);
			last.index = task.index;
		}
		task.index = -1;
		task.state = State.RELEASED;
		this.running.remove(task);
		count(task, -1);
		if (this.all.isEmpty()) {
			// Starting from zero again keeps rounding errors from adding up.
			this.total.clear();
			task.queue.load.clear();
		}
	}

	void move(MeteredTask task, State state, long now) {
		if (task.state != state) {
			if (state == State.RUNNING) {
				this.running.add(task);
			}
			else if (task.state == State.RUNNING) {
				this.running.remove(task);
			}
			task.state = state;
			task.stateSince = now;
		}
		recharge(task, now);
	}

	/** Brings a task's charge up to date with its measurements. */
	void recharge(MeteredTask task, long now) {
		// What allocates comes first, so that a full heap leaves the sums right.
		double room = room(task);
		HeapCharge heap = HeapCharge.of(task, room, now);
		count(task, -1);
		LoadSum charge = task.charge;
		boolean busy = task.state == State.RESERVED || task.state == State.RUNNING;
		boolean overdue = task.isWaiting() && task.kind.isOverdue(now - task.stateSince);
		if (task.stated.statesCores()) {
			charge.busyCores = task.stated.cores();
			charge.meanCores = task.stated.cores();
		}
		else {
			boolean brief = task.cpuSinceWaking < Kind.NOTABLE_CPU_NANOS && task.kind.blocksAtOnce();
			charge.busyCores = !busy ? 0 : brief ? BRIEF_CORES : 1;
			// A task that hangs must not keep its share of a core for good.
			charge.meanCores = (busy || (task.state == State.BLOCKED && !overdue)) ? task.kind.cpuShare() : 0;
		}
		charge.unmeteredCores = (task.isUnderway() && !task.isMetered()) ? charge.busyCores : 0;
		charge.bytes = heap.bytes();
		charge.exposure = heap.exposure();
		charge.overdue = overdue ? 1 : 0;
		charge.overdueGrowth = charge.overdue * (heap.exposure() - heap.bytes() / room);
		charge.pausedForHeap = task.isPausedFor(Readings.HEAP) ? 1 : 0;
		charge.pausedBytes = charge.pausedForHeap * heap.bytes();
		charge.smallBytes = Math.min(heap.bytes(), HeapCharge.SMALL * room);
		charge.pausable = task.heap.hasPassedCheckpoint() ? 1 : 0;
		count(task, 1);
	}

	/** Returns the bytes that tasks may take together, by this task's heap threshold. */
	double room(MeteredTask task) {
		double threshold = task.queue.thresholds.heap();
		return this.heap.room(Double.isNaN(threshold) ? 1 : threshold);
	}

	private void count(MeteredTask task, int sign) {
		this.total.add(task.charge, sign);
		task.queue.load.add(task.charge, sign);
		task.kind.load.add(task.charge, sign);
	}

}
