package io.github.backpressure.constraint;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * The way out of a deadlock that no lock shows: through a future, a latch, a semaphore or
 * a row lock. When the tasks that a held one waits for stand still, one more goes on.
 */
final class Backstop {

	/** Longer than most calls to a database or a service. */
	static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

	/** The patience where going on may exhaust the heap: a connection pool's timeout. */
	static final long END = TimeUnit.SECONDS.toNanos(30);

	private Backstop() {
	}

	/**
	 * Returns whether a queue's running tasks may be waiting for one that has not
	 * started, which the pool that the queue replaces would have started.
	 * @param fits whether the heap would hold that task
	 */
	static boolean allowsStart(List<MeteredTask> running, boolean fits, long now) {
		boolean parked = running.stream().anyMatch(MeteredTask::isParked);
		long patience = (parked && fits) ? PATIENCE : END;
		return !running.isEmpty() && (parked || fits)
				&& running.stream().allMatch((task) -> task.stillNanos(now) >= patience);
	}

	/**
	 * Returns the task that is to pass the share of a pool, if any: the one least like
	 * those that hold or want a connection, as another like them would only join them.
	 * @param last whether it would take the last connection that requests have
	 * @param stillNanos the time since a connection was last given out or back
	 */
	static @Nullable MeteredTask pastShare(List<MeteredTask> holders, List<MeteredTask> waiting, boolean last,
			long stillNanos) {
		if (holders.stream().allMatch((holder) -> holder.isPausedFor(Readings.HEAP))) {
			// They wait for the heap that a large task holds, and any other would too.
			return waiting.stream().filter((task) -> task.large).findFirst().orElse(null);
		}
		boolean stalled = stillNanos >= PATIENCE;
		if (!stalled && !holders.stream().allMatch(MeteredTask::awaitsLock)) {
			return null;
		}
		Map<Integer, Long> atSite = waiting.stream()
			.collect(Collectors.groupingBy((task) -> task.callSite, Collectors.counting()));
		MeteredTask odd = Collections.min(waiting,
				Comparator.comparing((MeteredTask task) -> holders.stream().anyMatch(task::sharesCallSite))
					.thenComparing((task) -> -task.generation)
					.thenComparing((task) -> !task.awaited && !task.large)
					.thenComparing((task) -> holders.stream().anyMatch(task::sharesMethod))
					.thenComparing((task) -> atSite.get(task.callSite)));
		if (stalled) {
			// Holders that compute, sleep or query wait for no task.
			return (!last || (holders.stream().anyMatch(MeteredTask::isParked)
					&& (holders.size() < odd.queue.baseline() || holders.stream().noneMatch(odd::sharesCallSite))))
							? odd : null;
		}
		return (holders.stream().noneMatch(odd::sharesMethod) && (!last || odd.generation > 0)) ? odd : null;
	}

}
