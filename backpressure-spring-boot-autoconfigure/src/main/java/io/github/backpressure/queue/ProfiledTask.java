package io.github.backpressure.queue;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

import io.github.backpressure.constraint.Prioritized;
import io.github.backpressure.constraint.TaskProfile;

/** A future that keeps the class, load and priority of the task inside it. */
final class ProfiledTask<V> extends FutureTask<V> implements Prioritized {

	final TaskProfile profile;

	ProfiledTask(Callable<V> task, TaskProfile profile) {
		super(task);
		this.profile = profile;
	}

	@Override
	public int priority() {
		return this.profile.priority();
	}

}
