package io.github.backpressure.constraint;

import java.util.Objects;

/** A read-only view of a task that is at the gate or past it. */
public class TrackedTask {

	private final String queueName;

	private final TaskProfile profile;

	/** Creates a view of a task whose load is as declared, as for a strategy's test. */
	protected TrackedTask(String queueName, TaskProfile profile) {
		this.queueName = queueName;
		this.profile = profile;
	}

	/** Returns the name of the task's queue. */
	public String queueName() {
		return this.queueName;
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.profile;
	}

	/** Returns the load expected of the task: predicted or declared, else learned. */
	public Load expectedLoad() {
		return Objects.requireNonNullElse(this.profile.load(), Load.NONE);
	}

}
