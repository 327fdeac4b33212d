package io.github.backpressure.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;

/**
 * The work that a running task may come to wait for: what it has submitted, and what its
 * children submitted before they ended.
 */
final class ChildTasks implements Entry.Parent {

	/*
	 * The task's own thread and those of its descendants add children; the watchdog reads
	 * them. No thread holds two of these monitors. When the task ends, its unfinished
	 * children pass to the nearest ancestor that still runs.
	 */

	private static final int ADDITIONS_BETWEEN_PRUNINGS = 256;

	final Thread thread;

	/** How many of its ancestors were running when it first submitted. */
	final int generation;

	private final WatchdogTimer timer;

	/** The nearest ancestor that was running when anyone last looked. */
	private volatile @Nullable ChildTasks parent;

	private volatile boolean ended;

	@GuardedBy("this")
	private final List<Child> children = new ArrayList<>();

	@GuardedBy("this")
	private int pruneAtSize = ADDITIONS_BETWEEN_PRUNINGS;

	/** The child that last ran in this task's stead. Confined to the timer thread. */
	@Nullable Child compensated;

	ChildTasks(Thread thread, @Nullable ChildTasks parent, WatchdogTimer timer) {
		this.thread = thread;
		this.parent = parent;
		this.timer = timer;
		int generation = 0;
		// Tasks that each submit the next would otherwise keep all their ancestors.
		for (ChildTasks task = this; task != null; task = task.parent) {
			for (ChildTasks above; (above = task.parent) != null && above.ended;) {
				task.parent = above.parent;
			}
			generation += (task.parent != null) ? 1 : 0;
		}
		this.generation = generation;
	}

	void adopt(Child child) {
		for (ChildTasks task = this; task != null; task = task.parent) {
			if (task.add(child)) {
				if (child.mayRunOutOfOrder()) {
					task.timer.tickWithin(WatchdogTimer.FAST_NANOS);
				}
				return;
			}
		}
	}

	private synchronized boolean add(Child child) {
		if (this.ended) {
			return false;
		}
		int last = this.children.size() - 1;
		if (child.entry() instanceof ChannelEntry && last >= 0
				&& this.children.get(last).entry() instanceof ChannelEntry) {
			// No tick prunes a channel's entries, which hold their items, so only the
			// latest is kept.
			this.children.remove(last);
		}
		this.children.add(child);
		if (this.children.size() >= this.pruneAtSize) {
			prune();
		}
		return true;
	}

	@GuardedBy("this")
	private void prune() {
		this.children.removeIf((child) -> child.entry().isSettled());
		this.pruneAtSize = 2 * this.children.size() + ADDITIONS_BETWEEN_PRUNINGS;
	}

	void onParentEnded() {
		List<Child> orphans;
		synchronized (this) {
			this.ended = true;
			orphans = (this.parent != null) ? unfinished() : List.of();
			this.children.clear();
		}
		orphans.forEach(this::adopt);
	}

	/** Returns the children that are queued or running, oldest first. */
	synchronized List<Child> unfinished() {
		prune();
		return List.copyOf(this.children);
	}

	boolean isParked() {
		Thread.State state = this.thread.getState();
		return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
	}

	/** Returns whether the task is parked, and provably waits for the child. */
	boolean awaits(Child child) {
		if (child.entry() instanceof CallerEntry) {
			// Only the task's own thread can have submitted it, and is still in that
			// call.
			return true;
		}
		Object blocker = LockSupport.getBlocker(this.thread);
		return blocker != null && WaitGraph.dependsOn(blocker, child.entry().handle())
				&& LockSupport.getBlocker(this.thread) == blocker;
	}

	record Child(Entry<?> entry, Target queue) {

		/** A channel's order is never broken. */
		boolean mayRunOutOfOrder() {
			return this.entry.isWaiting() && !(this.entry instanceof ChannelEntry);
		}

	}

	/** The queue of a child, which may be another than its parent's. */
	interface Target {

		/**
		 * Returns whether an entry of this queue can end only if a child runs out of
		 * order.
		 * @param visited the queues and keys that the search has passed through
		 */
		boolean isDeadlocked(Entry<?> entry, Set<Object> visited);

		/** Returns whether an entry's key has as many running tasks as it may. */
		boolean isAtKeyLimit(Entry<?> entry);

		/** Starts a queued entry on a permit beyond the limit, if a thread can be had. */
		void compensate(Entry<?> entry);

		/** Returns whether a thread has been given the entry by {@link #compensate}. */
		boolean isCompensating(Entry<?> entry);

	}

}
