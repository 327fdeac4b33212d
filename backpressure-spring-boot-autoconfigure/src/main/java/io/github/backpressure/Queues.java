package io.github.backpressure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/** The executors and channels of an application. */
public interface Queues {

	/** Returns every queue, ordered by name. */
	List<ManagedQueue> all();

	/**
	 * Returns the queue with the given name. During start-up a declared executor is
	 * created if need be; a channel is found only once its bean has built it.
	 */
	Optional<ManagedQueue> find(String name);

	/** Returns each monitored resource's load, {@code NaN} where it is unavailable. */
	Map<String, Double> resources();

	/**
	 * Waits until there is a moment at which no queue has work queued or running, so also
	 * for the work that tasks submit. It polls, and is meant for tests.
	 * @throws TimeoutException naming the queues that are still busy
	 */
	default void awaitIdle(Duration timeout) throws InterruptedException, TimeoutException {
		long start = System.nanoTime();
		long submittedBefore = -1;
		while (true) {
			List<QueueSnapshot> snapshots = all().stream().map(ManagedQueue::snapshot).toList();
			List<String> busy = snapshots.stream()
				.filter((queue) -> queue.queued() + queue.running() > 0)
				.map((queue) -> "'%s' has %d queued and %d running".formatted(queue.name(), queue.queued(),
						queue.running()))
				.toList();
			// Work may move to a queue that was already read, so two readings must agree.
			long submitted = snapshots.stream().mapToLong(QueueSnapshot::submitted).sum();
			if (busy.isEmpty() && submitted == submittedBefore) {
				return;
			}
			boolean confirming = busy.isEmpty() && submittedBefore < 0;
			submittedBefore = busy.isEmpty() ? submitted : -1;
			if (!confirming) {
				if (timeout.minusNanos(System.nanoTime() - start).isNegative()) {
					throw new TimeoutException("The queues are not idle after " + timeout + ": " + busy);
				}
				Thread.sleep(2);
			}
		}
	}

}
