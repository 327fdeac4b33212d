package io.github.backpressure.constraint;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;

/**
 * Finds the threads that own a monitor or an exclusive lock which another thread waits
 * for. A paused task on such a thread goes on. Looking at every thread is slow, so it is
 * done only while tasks are paused, and never under the budget's lock.
 */
final class PriorityInheritance {

	/** How long a task keeps the priority: time enough to pass a run of checkpoints. */
	private static final long TERM = TimeUnit.MILLISECONDS.toNanos(100);

	/** Short beside the time that a request may take. */
	private static final long MIN_INTERVAL = TimeUnit.MILLISECONDS.toNanos(10);

	/** The rest after a look, as a multiple of its cost: 1% of a core. */
	private static final int REST = 100;

	private final AtomicLong dueAt = new AtomicLong(System.nanoTime());

	/** Returns the owner that each thread waits for, by id, or null if no look is due. */
	@Nullable Map<Long, Long> lookIfDue(Object gateLock) {
		long due = this.dueAt.get();
		long start = System.nanoTime();
		if (start - due < 0 || !this.dueAt.compareAndSet(due, start + MIN_INTERVAL)) {
			return null;
		}
		ThreadMXBean threads = ManagementFactory.getThreadMXBean();
		Map<Long, Long> owners = new HashMap<>();
		// Without stack traces this needs no safepoint.
		for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds(), 0)) {
			LockInfo lock = (thread != null) ? thread.getLockInfo() : null;
			if (lock != null && thread.getLockOwnerId() >= 0
					&& lock.getIdentityHashCode() != System.identityHashCode(gateLock)) {
				owners.put(thread.getThreadId(), thread.getLockOwnerId());
			}
		}
		// A look that was descheduled must not put off the next for long.
		long rest = REST * (System.nanoTime() - start);
		this.dueAt.set(start + Math.max(MIN_INTERVAL, Math.min(rest, TERM)));
		return owners;
	}

	/** Passes the priority of waiting threads on to tasks that were paused at a look. */
	static void apply(Map<Long, Long> owners, List<MeteredTask> tasks, long lookedAt, long now) {
		// A task without a connection has no more right to a spare one than the owner.
		Set<Long> urgent = new HashSet<>(owners.keySet());
		tasks.stream().filter((task) -> task.connections == 0).forEach((task) -> urgent.remove(task.thread.getId()));
		for (boolean grown = true; grown;) {
			grown = urgent.addAll(urgent.stream().filter(owners::containsKey).map(owners::get).toList());
		}
		for (MeteredTask task : tasks) {
			if (task.isPaused() && task.stateSince - lookedAt <= 0 && owners.containsValue(task.thread.getId())) {
				task.inheritsUntil = now + TERM;
				task.awaited = true;
				task.awaitedUrgently = urgent.contains(task.thread.getId());
			}
		}
	}

}
