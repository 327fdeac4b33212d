package io.github.backpressure.internal.gate;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

import io.github.backpressure.internal.gate.Usage.Measure;
import io.github.backpressure.internal.heap.LiveHeap;
import org.jspecify.annotations.Nullable;

/**
 * The way out of a deadlock that no lock shows: through a future, a latch, a semaphore or
 * a row lock. When the tasks that a held one waits for stand still, one more goes on.
 * Each method is given all tasks of the budget, under its lock.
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
	 * started, or may never end.
	 */
	static boolean starts(MeteredTask head, Collection<MeteredTask> tasks, long now) {
		List<MeteredTask> running = tasks.stream().filter((task) -> task.queue.equals(head.queue)).toList();
		boolean parked = running.stream().anyMatch(MeteredTask::isParked);
		boolean fits = fitsCeiling(head, tasks);
		if (running.isEmpty() || !(parked || fits)) {
			return false;
		}
		boolean atBarrier = running.stream().allMatch(MeteredTask::isBlockedByUnknownOwner);
		long patience = (parked && fits) ? ((atBarrier && wasNeededBy(head.queue, now)) ? 0 : PATIENCE) : END;
		boolean still = running.stream().allMatch((task) -> task.stillNanos(now) >= patience);
		head.queue.deadlockedAt = (still && atBarrier) ? Long.valueOf(now) : head.queue.deadlockedAt;
		return still || (fits && now - head.queue.startedAt >= END);
	}

	/** Returns whether a task of a queue has lately needed a way out. */
	static boolean wasNeededBy(GatedQueue queue, long now) {
		Long deadlockedAt = queue.deadlockedAt;
		return deadlockedAt != null && now - deadlockedAt < END;
	}

	/** Returns whether a task's next step stays under halfway from the room to full. */
	static boolean fitsCeiling(MeteredTask task, Collection<MeteredTask> tasks) {
		LiveHeap heap = task.queue.ledger.heap();
		double bytes = task.bytesIn(TaskState.RUNNING);
		for (MeteredTask other : tasks) {
			// One that is parked may never take what was forecast for it.
			bytes += other.equals(task) ? 0 : other.bytesIn(other.isParked() ? TaskState.PAUSED : other.state);
		}
		return bytes <= (heap.max() - heap.base() + task.queue.room()) / 2;
	}

	/** Returns whether a task that the growth rule has paused goes on all the same. */
	static boolean passesGrowth(MeteredTask task, List<MeteredTask> parked, long now) {
		long still = Math.min(task.stillNanos(now), now - task.kind.resumedAt);
		return still >= (parked.isEmpty() ? END : PATIENCE);
	}

	/**
	 * Returns the task that goes on although the heap has no room, if any: the one that
	 * holds most, of those that no larger task is about to make room for.
	 */
	static @Nullable MeteredTask pastHeap(List<MeteredTask> paused, Collection<MeteredTask> tasks, long now) {
		long working = tasks.stream()
			.filter((task) -> !task.isPaused() && !task.isBlockedByThread() && task.stillNanos(now) < PATIENCE)
			.mapToLong((task) -> task.charged(Measure.BYTES))
			.max()
			.orElse(0);
		return paused.stream()
			.filter((task) -> task.isPausedBy(Rule.HEAP)
					&& (task.charged(Measure.BYTES) >= working || task.inherits(now)))
			.sorted(Comparator.comparingLong((task) -> -task.charged(Measure.BYTES)))
			.filter((task) -> passesHeap(task, tasks, now))
			.findFirst()
			.orElse(null);
	}

	private static boolean passesHeap(MeteredTask task, Collection<MeteredTask> tasks, long now) {
		boolean fits = fitsCeiling(task, tasks);
		if (task.inherits(now)
				&& (fits || task.urgent || tasks.stream().allMatch((other) -> other.isPaused() || other.isParked()))) {
			task.queue.deadlockedAt = now;
			return true;
		}
		boolean endsDeadlock = false;
		for (MeteredTask other : tasks) {
			if (other.isPausedBy(Rule.HEAP) || other.charged(Measure.BYTES) <= task.charged(Measure.BYTES)) {
				continue;
			}
			ConnectionLimit pool = other.wanted;
			// One that waits for a connection makes no room while the holders stand
			// still.
			boolean needsConnection = other.isPaused() && pool != null
					&& (fits || (task.connections.contains(pool) && task.stillNanos(now) >= PATIENCE))
					&& holders(pool, tasks).stream()
						.allMatch((holder) -> holder.isPaused() || holder.isBlockedByThread());
			// Tasks that have once stood at a barrier or a latch need not prove it again.
			boolean deadlocked = other.isBlockedByUnknownOwner()
					&& (other.isBlockedByLock() || other.stillNanos(now) >= PATIENCE || wasNeededBy(task.queue, now));
			long patience = (deadlocked || other.mayAwait(task)) ? (fits ? 0 : PATIENCE) : (fits ? PATIENCE : END);
			if (!needsConnection && other.stillNanos(now) < patience) {
				return false;
			}
			endsDeadlock |= deadlocked;
		}
		task.queue.deadlockedAt = endsDeadlock ? Long.valueOf(now) : task.queue.deadlockedAt;
		return true;
	}

	/** Returns the task that takes a connection beyond the share of a pool, if any. */
	static @Nullable MeteredTask pastShare(ConnectionLimit pool, List<MeteredTask> waiting,
			Collection<MeteredTask> tasks, long now) {
		List<MeteredTask> holders = holders(pool, tasks);
		int free = pool.size - pool.held.get();
		boolean spare = free > 1 && holders.stream().noneMatch(MeteredTask::isParked);
		// The holders may await a child that is paused for heap, and has yet to ask.
		boolean kept = free == 1 && tasks.stream()
			.anyMatch((task) -> task.generation > 0 && task.isPausedBy(Rule.HEAP) && !holders.contains(task));
		MeteredTask next = waiting.stream()
			.filter((task) -> (task.inherits(now) && (task.urgent || spare)) || hasTimedOut(task, pool, holders, now))
			.findFirst()
			.orElseGet(() -> (free > 0 && !kept) ? unlike(holders, waiting, free == 1, now) : null);
		if (next != null) {
			holders.stream().filter(MeteredTask::isBlockedByThread).forEach((task) -> task.queue.deadlockedAt = now);
		}
		return next;
	}

	private static List<MeteredTask> holders(ConnectionLimit pool, Collection<MeteredTask> tasks) {
		return tasks.stream().filter((task) -> task.connections.contains(pool)).toList();
	}

	/**
	 * Returns whether a wait has stood still for the pool's own timeout. Behind as many
	 * working holders as the baseline it goes on, as it would in a thread pool's queue:
	 * they will end, and the pool could only fail the task.
	 */
	private static boolean hasTimedOut(MeteredTask task, ConnectionLimit pool, List<MeteredTask> holders, long now) {
		long timeout = pool.timeoutNanos;
		return Math.min(now - pool.releasedAt, task.stillNanos(now)) >= timeout
				&& (holders.size() < task.queue.baseline() || holders.stream()
					.anyMatch((holder) -> holder.isWaiting() && holder.stillNanos(now) >= timeout
							&& holder.thread.getState() != Thread.State.RUNNABLE));
	}

	/**
	 * Picks the task least like those that hold or want a connection, as another like
	 * them would only join them.
	 * @param last whether it would take the last connection that requests have
	 */
	private static @Nullable MeteredTask unlike(List<MeteredTask> holders, List<MeteredTask> waiting, boolean last,
			long now) {
		if (holders.stream().allMatch((holder) -> holder.isPausedBy(Rule.HEAP))) {
			// They wait for the heap that a large task holds, and any other would too.
			return waiting.stream().filter(MeteredTask::holdsMuch).findFirst().orElse(null);
		}
		boolean still = holders.stream()
			.allMatch((holder) -> holder.isPausedBy(Rule.CONNECTIONS) || now - holder.connectedAt >= PATIENCE);
		if (!still && !holders.stream().allMatch(MeteredTask::isBlockedByThread)) {
			return null;
		}
		Map<Integer, Long> atSite = waiting.stream()
			.collect(Collectors.groupingBy((task) -> task.callSite, Collectors.counting()));
		MeteredTask odd = Collections.min(waiting,
				Comparator.comparing((MeteredTask task) -> holders.stream().anyMatch(task::sharesCallSite))
					.thenComparing((task) -> -task.generation)
					.thenComparing((task) -> !task.inherits(now) && !task.holdsMuch())
					.thenComparing((task) -> holders.stream().anyMatch(task::sharesMethod))
					.thenComparing((task) -> atSite.getOrDefault(task.callSite, 0L)));
		boolean otherMethod = holders.stream().noneMatch(odd::sharesMethod);
		if (!still) {
			return (otherMethod && (!last || odd.generation > 0)) ? odd : null;
		}
		// Holders that compute, sleep or query wait for no task, but may never end.
		long inQueue = holders.stream().filter((holder) -> holder.queue.equals(odd.queue)).count();
		boolean few = inQueue < odd.queue.baseline();
		return (!last || (few && otherMethod) || (holders.stream().anyMatch(MeteredTask::isParked)
				&& (few || holders.stream().noneMatch(odd::sharesCallSite)))) ? odd : null;
	}

}
