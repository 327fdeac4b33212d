package io.github.backpressure.dispatch;

import java.util.Collection;
import java.util.List;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.ShutdownReport;
import io.github.backpressure.internal.engine.ShutdownCoordinator;

/**
 * Shuts queues down side by side, each by its own mode and within its own timeout. A
 * draining queue accepts the work that the others' tasks submit meanwhile.
 */
public final class JointShutdown {

	private JointShutdown() {
	}

	/**
	 * Shuts the queues down, and waits. An interrupt aborts them, and stays set. For a
	 * queue that has already been shut down it returns the earlier report.
	 * @return a report for each queue, in the order given
	 */
	public static List<ShutdownReport> run(Collection<? extends ManagedQueue> queues) {
		return ShutdownCoordinator.run(queues);
	}

}
