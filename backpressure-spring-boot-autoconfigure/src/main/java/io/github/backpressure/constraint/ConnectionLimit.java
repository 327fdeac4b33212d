package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import io.github.backpressure.internal.checkpoint.ConnectionPool;
import org.jspecify.annotations.Nullable;

/**
 * The share of one pool's connections that tasks hold, handed out in order. Guarded by
 * the budget's lock.
 */
final class ConnectionLimit {

	final PoolSettings pool;

	/** One entry for each connection. */
	private final List<MeteredTask> holders = new ArrayList<>();

	private final List<MeteredTask> waiting = new ArrayList<>();

	/** When a connection was last given out or back. */
	private long movedAt;

	/** When one was last given back, or the first was given out. */
	private long releasedAt;

	ConnectionLimit(ConnectionPool pool) {
		this.pool = new PoolSettings(pool);
	}

	/**
	 * Gives a task a connection, or else puts it in line. A holder never waits, as the
	 * other holders may be waiting for its locks.
	 */
	boolean tryTake(MeteredTask task, long now) {
		if (this.holders.contains(task) || task.isExempt(now) || (this.waiting.isEmpty() && hasRoom(task))) {
			take(task, now);
			return true;
		}
		task.awaited = false;
		task.awaitedUrgently = false;
		// What a child or a large task gives back when it ends lets others go on too.
		int place = this.waiting.size();
		while (place > 0 && urgency(this.waiting.get(place - 1)) < urgency(task)) {
			place--;
		}
		this.waiting.add(place, task);
		return false;
	}

	private static int urgency(MeteredTask task) {
		return task.generation + (task.large ? 1 : 0);
	}

	/** Gives a connection to the next task that may have one; else returns null. */
	@Nullable MeteredTask grant(boolean waysOut, long now) {
		MeteredTask task = this.waiting.isEmpty() ? null
				: hasRoom(this.waiting.get(0)) ? this.waiting.get(0) : waysOut ? wayOut(now) : null;
		if (task != null) {
			if (!hasRoom(task)) {
				task.pastShare = true;
				this.holders.stream()
					.filter(MeteredTask::awaitsLock)
					.forEach((holder) -> holder.queue.onDeadlock(now + Backstop.END));
			}
			this.waiting.remove(task);
			take(task, now);
		}
		return task;
	}

	private @Nullable MeteredTask wayOut(long now) {
		int free = this.pool.size - this.holders.size();
		boolean spare = free > 1 && this.holders.stream().noneMatch(MeteredTask::isParked);
		for (MeteredTask task : this.waiting) {
			if (task.awaitedUrgently || (task.awaited && spare) || task.isExempt(now) || hasTimedOut(task, now)) {
				return task;
			}
		}
		return (free > 0) ? Backstop.pastShare(this.holders, this.waiting, free == 1, now - this.movedAt) : null;
	}

	/**
	 * Returns whether a wait has stood still for the pool's own timeout. Behind as many
	 * working holders as the baseline it goes on, as it would in a thread pool's queue:
	 * they will end, and the pool could only fail the task.
	 */
	private boolean hasTimedOut(MeteredTask task, long now) {
		long timeout = this.pool.timeoutNanos;
		if (now - this.releasedAt < timeout || task.stillNanos(now) < timeout) {
			return false;
		}
		return this.holders.size() < task.queue.baseline() || this.holders.stream()
			.anyMatch((holder) -> holder.isWaiting() && holder.stillNanos(now) >= timeout
					&& holder.thread.getState() != Thread.State.RUNNABLE);
	}

	private void take(MeteredTask task, long now) {
		this.releasedAt = this.holders.isEmpty() ? now : this.releasedAt;
		this.holders.add(task);
		this.movedAt = now;
		task.onConnect(this.pool, Collections.frequency(this.holders, task), now);
	}

	/** Leaves the pool one more than all holders could have and still want another. */
	private boolean hasRoom(MeteredTask task) {
		int share = this.pool.share(task.queue.thresholds.connections());
		if (this.holders.size() >= share) {
			return false;
		}
		int stuck = task.kind.connectionsAtOnce() - 1;
		for (MeteredTask holder : this.holders) {
			stuck += holder.kind.connectionsAtOnce() - 1;
		}
		return this.holders.isEmpty() || share == Integer.MAX_VALUE || stuck < this.pool.size;
	}

	void withdraw(MeteredTask task) {
		this.waiting.remove(task);
	}

	/** Takes back one of a task's connections, and returns whether it held any. */
	boolean release(MeteredTask task, long now) {
		boolean held = this.holders.remove(task);
		if (held) {
			this.movedAt = now;
			this.releasedAt = now;
			task.onDisconnect(now);
		}
		return held;
	}

	/** Returns the part of the pool that tasks hold. */
	double load() {
		return (this.pool.size > 0) ? (double) this.holders.size() / this.pool.size : Double.NaN;
	}

}
