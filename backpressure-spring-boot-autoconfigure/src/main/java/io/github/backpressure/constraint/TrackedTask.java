package io.github.backpressure.constraint;

/** A read-only view of a task that is at the gate or past it. */
public final class TrackedTask {

	final MeteredTask task;

	TrackedTask(MeteredTask task) {
		this.task = task;
	}

	/** Returns the name of the task's queue. */
	public String queueName() {
		return this.task.queue.name;
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.task.profile;
	}

	/** Returns the load expected of the task: predicted or declared, else learned. */
	public Load expectedLoad() {
		Load stated = this.task.stated;
		Load learned = this.task.kind.learned();
		return new Load(stated.statesCores() ? stated.cores() : learned.cores(),
				stated.statesHeap() ? stated.heapBytes() : learned.heapBytes(), stated.resources());
	}

}
