package io.github.backpressure.internal.gate;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TrackedTask;

/** A task as a gate shows it to strategies and trackers. */
final class TaskView extends TrackedTask {

	final MeteredTask task;

	TaskView(MeteredTask task) {
		super(task.queue.name, task.profile);
		this.task = task;
	}

	@Override
	public Load expectedLoad() {
		Load stated = this.task.stated;
		Load learned = this.task.kind.learned();
		return new Load(stated.statesCores() ? stated.cores() : learned.cores(),
				stated.statesHeap() ? stated.heapBytes() : learned.heapBytes(), stated.resources());
	}

}
