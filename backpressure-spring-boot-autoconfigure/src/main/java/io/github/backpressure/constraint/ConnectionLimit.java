package io.github.backpressure.constraint;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.constraint.MeteredTask.State;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one pool that tasks hold, handed out in order. Guarded by the
 * budget's lock.
 */
final class ConnectionLimit {

	/** After this time, a child is probably what its parent's connection waits for. */
	private static final long CHILD_PATIENCE = TimeUnit.SECONDS.toNanos(1);

	/** One entry for each connection. */
	private final List<MeteredTask> holders = new ArrayList<>();

	private final Deque<MeteredTask> waiting = new ArrayDeque<>();

	/** Tasks that hold a connection or much heap, or whose parent may. They go first. */
	private final Deque<MeteredTask> urgent = new ArrayDeque<>();

	/** The size of the pool, or 0 if it is not known. */
	private int size;

	/** Adds a task that is paused for a connection. */
	void enqueue(MeteredTask task, int poolSize) {
		this.size = poolSize;
		((task.connections > 0 || task.child || task.charge.exposure > HeapCharge.THREAD_SHARE) ? this.urgent
				: this.waiting)
			.add(task);
	}

	void withdraw(MeteredTask task) {
		this.waiting.remove(task);
		this.urgent.remove(task);
	}

	/** Gives a connection to the first waiting task if it may have one; else null. */
	@Nullable MeteredTask grant(long now) {
		Deque<MeteredTask> line = this.urgent.isEmpty() ? this.waiting : this.urgent;
		MeteredTask task = line.peek();
		if (task == null || !(this.urgent.isEmpty() ? hasRoomForFirst(task) : hasRoomForUrgent(task, now))) {
			return null;
		}
		this.holders.add(task);
		line.remove();
		task.connections++;
		task.kind.connectionsAtOnce = Math.max(task.kind.connectionsAtOnce, Collections.frequency(this.holders, task));
		return task;
	}

	/** Leaves enough for one task of the kind to open its nested transactions. */
	private boolean hasRoomForFirst(MeteredTask task) {
		return this.holders.isEmpty() || this.holders.size() + task.kind.connectionsAtOnce <= limit(task);
	}

	/** Passes the limit only where no holder could otherwise go on. */
	private boolean hasRoomForUrgent(MeteredTask task, long now) {
		int limit = limit(task);
		if (this.holders.size() < limit) {
			return true;
		}
		boolean deadlocked = this.holders.stream().allMatch(MeteredTask::isPaused);
		if (task.connections > 0) {
			return deadlocked && (this.holders.size() == limit
					|| this.holders.stream().allMatch((holder) -> holder.isPausedFor(Readings.CONNECTIONS)));
		}
		boolean awaited = task.child && (now - task.stateSince >= CHILD_PATIENCE
				|| this.holders.stream().allMatch((holder) -> holder.state == State.BLOCKED));
		return this.holders.size() == limit && (deadlocked || awaited);
	}

	private int limit(MeteredTask task) {
		double threshold = task.queue.thresholds.connections();
		if (this.size <= 0 || Double.isNaN(threshold) || task.queue.settings.observeOnly()) {
			return Integer.MAX_VALUE;
		}
		// The tolerance lets 70% of 10 be 7.
		return Math.max(1, (int) (threshold * this.size + 1e-9));
	}

	/** Takes back one of a task's connections, and returns whether it held any. */
	boolean release(MeteredTask task) {
		boolean held = this.holders.remove(task);
		task.connections -= held ? 1 : 0;
		return held;
	}

	/** Returns the part of the pool that tasks hold. */
	double load() {
		return (this.size > 0) ? (double) this.holders.size() / this.size : Double.NaN;
	}

}
