package io.github.backpressure.internal.engine;

import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.Permit;
import io.github.backpressure.constraint.TaskProfile;

/** A queued child's run in the place of a task that waits for it. */
final class Compensation {

	private final Entry<?> child;

	private final boolean forced;

	private volatile boolean over;

	/**
	 * Creates a loan.
	 * @param child the entry to run
	 * @param forced whether it runs even if the gate would hold it
	 */
	Compensation(Entry<?> child, boolean forced) {
		this.child = child;
		this.forced = forced;
	}

	void run(TaskRunner shift) {
		Dispatcher queue = this.child.dispatcher;
		Gate gate = queue.gate;
		try {
			Permit permit = null;
			if (gate != null) {
				TaskProfile profile = this.child.profile();
				permit = this.forced ? gate.acquire(profile) : gate.tryAcquire(profile);
				if (permit == null) {
					return;
				}
			}
			shift.run(this.child, permit, false);
			queue.backlog.noteDeath(queue.capacity.used());
		}
		finally {
			this.over = true;
		}
	}

	boolean isOver() {
		return this.over;
	}

}
