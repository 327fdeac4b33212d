package io.github.backpressure.internal.gate;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Finds the threads that own a monitor or an exclusive lock which another thread waits
 * for. A paused task on such a thread goes on. Looking at every thread is slow, so it is
 * done only while tasks are paused, and never under the budget's lock.
 */
final class PriorityInheritance {

	/** How long a task keeps the priority: time enough to pass a run of checkpoints. */
	private static final long TERM = TimeUnit.MILLISECONDS.toNanos(100);

	private final AtomicLong dueAt = new AtomicLong(System.nanoTime());

	/** Returns the owner that each thread waits for, by id, or none if no look is due. */
	Map<Long, Long> lookIfDue() {
		long due = this.dueAt.get();
		long start = System.nanoTime();
		if (start - due < 0 || !this.dueAt.compareAndSet(due, start + TERM)) {
			return Map.of();
		}
		ThreadMXBean threads = ManagementFactory.getThreadMXBean();
		Map<Long, Long> owners = new HashMap<>();
		// Without stack traces this needs no safepoint.
		for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds(), 0)) {
			LockInfo lock = (thread != null) ? thread.getLockInfo() : null;
			if (lock != null && thread.getLockOwnerId() >= 0
					&& !lock.getClassName().startsWith(PriorityInheritance.class.getPackageName())) {
				owners.put(thread.getThreadId(), thread.getLockOwnerId());
			}
		}
		// Looks take 1% of a core, but one that was descheduled must not put off the
		// next.
		this.dueAt.set(start + Math.max(TERM / 10, Math.min(100 * (System.nanoTime() - start), TERM)));
		return owners;
	}

	/** Passes the priority of waiting threads on to tasks that were paused at a look. */
	static void apply(Map<Long, Long> owners, Collection<MeteredTask> tasks, long lookedAt, long now) {
		// A task without a connection has no more right to a spare one than the owner.
		Set<Long> urgent = new HashSet<>(owners.keySet());
		tasks.stream()
			.filter((task) -> task.connections.isEmpty())
			.forEach((task) -> urgent.remove(task.thread.getId()));
		for (boolean grown = true; grown;) {
			grown = urgent.addAll(urgent.stream().filter(owners::containsKey).map(owners::get).toList());
		}
		for (MeteredTask task : tasks) {
			if (task.hasRestedSince(lookedAt) && owners.containsValue(task.thread.getId())) {
				task.urgent = urgent.contains(task.thread.getId());
				task.inheritsUntil = now + TERM;
			}
		}
	}

}
