package io.github.backpressure.constraint;

import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * One task's permission to run. It is public for the library's other packages. Its
 * mutable fields are confined to the task's thread.
 */
public final class Permit {

	final MeteredTask task;

	final TrackedTask view;

	@Nullable TaskCheckpoints checkpoints;

	boolean mayMakeRoomSoon;

	List<ResourceModel.Charge> monitoredCharges = List.of();

	Permit(MeteredTask task) {
		this.task = task;
		this.view = new TrackedTask(task);
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.task.profile;
	}

	/** Returns whether the task is paused at a checkpoint. */
	public boolean isPaused() {
		return this.task.isPaused();
	}

	/** Returns whether the task will likely block at once, and so free a core. */
	public boolean mayMakeRoomSoon() {
		return this.mayMakeRoomSoon;
	}

}
