package io.github.backpressure.internal.engine;

import io.github.backpressure.constraint.Gate;

/**
 * Keeps nested work from deadlocking: when a queue makes no progress, a task that waits
 * lends its place to a queued child. The child gets another thread, since inline it would
 * inherit its parent's transaction. Confined to the keeper's thread.
 */
final class Compensator {

	private final Dispatcher queue;

	private int lastPicks;

	Compensator(Dispatcher queue) {
		this.queue = queue;
	}

	/** Lends where it is needed, and returns whether any task has queued children. */
	boolean tend(long now) {
		boolean nested = false;
		boolean stalled = isStalled();
		for (Worker worker : this.queue.crew.workers()) {
			ChildTasks family = worker.familyIfAny();
			if (family == null) {
				continue;
			}
			var eldest = family.eldest();
			nested |= !eldest.isEmpty();
			if (eldest.isEmpty() || !family.isWaiting(now) || (family.loan != null && !family.loan.isOver())) {
				continue;
			}
			for (Entry<?> child : eldest) {
				Dispatcher target = child.dispatcher;
				if (((target == this.queue) ? stalled : isWhollyWaiting(target)) && isShut(target)) {
					lend(family, child);
					break;
				}
			}
		}
		return nested;
	}

	private boolean isStalled() {
		int picks = 0;
		for (Worker worker : this.queue.crew.workers()) {
			picks += worker.picks();
		}
		boolean stalled = picks == this.lastPicks;
		this.lastPicks = picks;
		return stalled;
	}

	/** Returns whether the head waits for more than a thread to wake. */
	private static boolean isShut(Dispatcher queue) {
		Gate gate = queue.gate;
		return !queue.crew.watch.hasFreePlace() || queue.backlog.isPaused() || (gate != null && gate.hold() != null);
	}

	/**
	 * Another queue's bound is broken only when all of its own tasks wait on nested work
	 * too, as they do when queues wait for each other in a ring.
	 */
	private static boolean isWhollyWaiting(Dispatcher queue) {
		int waiting = 0;
		for (Worker worker : queue.crew.workers()) {
			ChildTasks family = worker.familyIfAny();
			if (family != null && family.isParked()) {
				waiting++;
			}
			else if (worker.entry() != null || worker.isOnLoan()) {
				return false;
			}
		}
		return waiting > 0;
	}

	private static void lend(ChildTasks family, Entry<?> child) {
		// One child at a time passes the gate unasked; more could exhaust the heap.
		Compensation loan = new Compensation(child, !hasActiveLoan(child.dispatcher));
		if (child.dispatcher.crew.lend(loan)) {
			family.loan = loan;
		}
	}

	private static boolean hasActiveLoan(Dispatcher queue) {
		for (Worker worker : queue.crew.workers()) {
			ChildTasks family = worker.familyIfAny();
			if (worker.isOnLoan() && (family == null || !family.isParked())) {
				return true;
			}
		}
		return false;
	}

}
