package io.github.backpressure.internal.gate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.constraint.Objection;
import io.github.backpressure.internal.gate.Usage.Measure;
import org.jspecify.annotations.Nullable;

/**
 * Holds running tasks for want of a core, heap, a connection or a slot for a retry, and
 * resumes them in order. A held task keeps its locks, so every wait has ways out:
 * {@link PriorityInheritance}, and the {@link Backstop}. Guarded by the budget's lock.
 */
final class Pauses {

	private final List<MeteredTask> paused = new ArrayList<>();

	private final Collection<MeteredTask> tasks;

	private final Rules rules;

	Pauses(Collection<MeteredTask> tasks, Rules rules) {
		this.tasks = tasks;
		this.rules = rules;
	}

	void pause(MeteredTask task, String rule, long now) {
		task.heldBy = rule;
		task.move(TaskState.PAUSED, now);
		int place = this.paused.size();
		while (place > 0 && goesBefore(task, this.paused.get(place - 1))) {
			place--;
		}
		this.paused.add(place, task);
		task.queue.paused.incrementAndGet();
		if (task.wanted != null) {
			task.wanted.waiting.incrementAndGet();
			// It may have released the lock that gave it priority, and would keep the
			// connection while it waits for another.
			task.inheritsUntil = now;
		}
	}

	/** A child, or a task that holds more heap, frees others when it ends. */
	private static boolean goesBefore(MeteredTask task, MeteredTask other) {
		return (task.generation != other.generation) ? task.generation > other.generation
				: (task.isPausedBy(Rule.HEAP) || task.holdsMuch())
						&& task.charged(Measure.BYTES) > other.charged(Measure.BYTES);
	}

	void resume(MeteredTask task, long now) {
		this.paused.remove(task);
		if (task.wanted != null) {
			task.wanted.waiting.decrementAndGet();
			task.wanted = null;
		}
		if (task.call != null && task.isPausedBy(Rule.WINDOW)) {
			task.kind.limit.onCall(task.call);
		}
		task.queue.pausedNanos.addAndGet(now - task.since);
		task.queue.paused.decrementAndGet();
		task.kind.resumedAt = now;
		task.grant(now);
		task.resumption.complete(true);
		if (!task.thread.equals(Thread.currentThread())) {
			LockSupport.unpark(task.thread);
		}
	}

	/** Resumes the paused tasks that may go on. */
	void resumeAll(long now) {
		if (this.paused.isEmpty()) {
			return;
		}
		boolean anyParked = this.paused.get(0).queue.ledger.usage().get(Measure.PARKED) > 0;
		List<MeteredTask> parked = anyParked && this.paused.stream().anyMatch((task) -> task.isPausedBy(Rule.GROWTH))
				? this.tasks.stream()
					.filter((task) -> task.isBlockedByThread() && task.charged(Measure.UNCHECKED) > 0)
					.toList()
				: List.of();
		Kind lacksCores = null;
		Kind lacksPlaces = null;
		boolean lacksHeap = false;
		for (int i = 0; i < this.paused.size(); i++) {
			MeteredTask task = this.paused.get(i);
			// What holds a task holds the like ones behind it, which may be hundreds.
			boolean behind = task.kind.equals(lacksPlaces) ? task.awaitsTurn()
					: task.kind.equals(lacksCores) && task.isPausedBy(Rule.CPU);
			if (behind && !task.inherits(now) && !task.isExempt(now)) {
				continue;
			}
			String rule = objection(task, parked, now);
			if (rule == null) {
				resume(task, now);
				i--;
			}
			else if (!rule.equals(task.heldBy)) {
				task.heldBy = rule;
				task.move(TaskState.PAUSED, now);
			}
			lacksCores = Rule.CPU.equals(rule) ? task.kind : lacksCores;
			lacksPlaces = (Rule.GROWTH.equals(rule) && parked.isEmpty()) ? task.kind : lacksPlaces;
			lacksHeap |= Rule.HEAP.equals(rule);
			if (Rule.HEAP.equals(rule) && task.call != null) {
				task.kind.limit.onDisturbance(task.call);
			}
		}
		MeteredTask largest = lacksHeap ? Backstop.pastHeap(this.paused, this.tasks, now) : null;
		if (largest != null) {
			resume(largest, now);
		}
	}

	/** Returns the rule that still holds a task. If none does, it has its connection. */
	private @Nullable String objection(MeteredTask task, List<MeteredTask> parked, long now) {
		if (task.wanted != null) {
			return task.tryConnect(task.wanted, task.isExempt(now), now) ? null : Rule.CONNECTIONS;
		}
		if (task.isExempt(now)) {
			return null;
		}
		if (task.isPausedBy(Rule.WINDOW)) {
			return (task.kind.limit.hasRoomForRetry() || task.inherits(now) || task.kind.isHung(task.stillNanos(now)))
					? null : Rule.WINDOW;
		}
		Objection objection = this.rules.judge(task, task.queue.thresholds, parked, now);
		if (objection != null && objection.rule().equals(Rule.GROWTH) && Backstop.passesGrowth(task, parked, now)) {
			task.queue.deadlockedAt = now;
			return null;
		}
		return (objection != null) ? objection.rule() : null;
	}

	/** Lets one task that waits for a pool pass its share, if a way out says so. */
	void passShare(ConnectionLimit pool, long now) {
		List<MeteredTask> waiting = this.paused.stream().filter((task) -> pool.equals(task.wanted)).toList();
		MeteredTask next = waiting.isEmpty() ? null : Backstop.pastShare(pool, waiting, this.tasks, now);
		if (next != null && next.tryConnect(pool, true, now)) {
			resume(next, now);
		}
	}

	/**
	 * Returns how long a paused task waits before it polls. Nothing signals that a thread
	 * has blocked, so the paused tasks take turns to look.
	 */
	long pollNanos(MeteredTask task) {
		long interval = (task.charged(Measure.AWAITS_TURN) > 0) ? TaskMeter.INTERVAL : 10 * TaskMeter.INTERVAL;
		return Math.min(Backstop.PATIENCE / 4, interval * Math.max(1, this.paused.size()));
	}

}
