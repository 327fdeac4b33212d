package io.github.backpressure.constraint;

/** A read-only view of a task that is at the gate or past it. */
public final class TrackedTask {

	final Permit permit;

	TrackedTask(Permit permit) {
		this.permit = permit;
	}

	/** Returns the name of the task's queue. */
	public String queueName() {
		return this.permit.queue.name;
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.permit.profile();
	}

	/** Returns the load expected of the task: predicted or declared, else learned. */
	public Load expectedLoad() {
		Load stated = this.permit.stated;
		Load learned = this.permit.kind.learned();
		return new Load(stated.statesCores() ? stated.cores() : learned.cores(),
				stated.statesHeap() ? stated.heapBytes() : learned.heapBytes(), stated.resources());
	}

}
