package io.github.backpressure.constraint;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the heap has room for a task to start, or to go on from a checkpoint.
 * Guarded by the budget's lock.
 */
final class HeapRule {

	/** The rule that what tasks hold, or are expected to, must fit. */
	static final String HEAP = "heap";

	/** The rule that there must be room for tasks to grow unasked. */
	static final String GROWTH = "growth";

	/** If all tasks grow by this part at once, that still fits above the threshold. */
	private static final double LAST_PART = 1.0 / 16;

	/** The room to grow that other kinds may take over from one whose tasks hang. */
	private static final double MAX_LENT = 2 * HeapCharge.THREAD_SHARE;

	private final TaskTable tasks;

	private final LiveHeap heap;

	HeapRule(TaskTable tasks, LiveHeap heap) {
		this.tasks = tasks;
		this.heap = heap;
	}

	/** Returns why a task that has no permit yet must wait, or null. */
	@Nullable Shortage judgeStart(MeteredTask head, double threshold, long now) {
		// Under min-concurrency 0, a guess or a large head must not shut an empty gate.
		boolean alone = this.tasks.all().isEmpty() && this.heap.base() <= threshold * this.heap.max();
		return alone ? null : shortage(head, !head.awaited, new Largest(now), now);
	}

	/**
	 * Returns whether a task may go on from a checkpoint.
	 * @param growthCounts false if it is to go on without room to grow unasked
	 */
	boolean allows(MeteredTask task, boolean growthCounts, Largest largest, long now) {
		double held = task.heap.held();
		if (isNearlyDone(task) || held <= task.stated.heapBytes()
				|| shortage(task, growthCounts, largest, now) == null) {
			return true;
		}
		// The task that holds most always goes on, so that pauses cannot deadlock. If it
		// needs a connection that only paused tasks can free, they inherit its priority.
		if (task.connections > 0 && largest.find().awaitsPausedHolders(task)) {
			return held >= largest.holders.except(task);
		}
		// A child, or a task that has no more than its part of the room so far, does not
		// wait a second to find out whether parked tasks are waiting for it.
		double room = this.tasks.room(task);
		boolean modest = task.generation > 0 || HeapCharge.expected(task, room) <= HeapCharge.THREAD_SHARE * room
				|| (task.heap.expected() <= HeapCharge.THREAD_SHARE * room && largest.find().contended);
		Largest found = largest.find();
		if (held >= found.notHopeless.except(task)) {
			return true;
		}
		boolean passes = held >= (modest ? found.notParked : found.notStuck).except(task) && fitsCeiling(task);
		if (passes && found.awaitsSynchronizer) {
			task.queue.onDeadlock(now + Backstop.END);
		}
		return passes;
	}

	/** Returns whether a task's next step stays under halfway from the room to full. */
	boolean fitsCeiling(MeteredTask task) {
		double ceiling = (this.heap.max() - this.heap.base() + this.tasks.room(task)) / 2;
		double bytes = task.heap.expected();
		for (MeteredTask other : this.tasks.all()) {
			// One that is parked may never take what was guessed for it.
			boolean idle = other.isParked() && !other.stated.statesHeap();
			bytes += other.equals(task) ? 0 : idle ? other.heap.held() : other.charge.bytes;
		}
		return bytes <= ceiling;
	}

	/**
	 * Returns whether a task has much to give back and little more to take before it
	 * ends, so that pausing it would help nobody.
	 */
	private boolean isNearlyDone(MeteredTask task) {
		double held = task.heap.held();
		double small = HeapCharge.SMALL * this.tasks.room(task);
		double little = (task.connections > 0) ? small : (held > small) ? Math.min(small, LAST_PART * held) : 0;
		return little > 0 && task.heap.isFirstInStage() && task.heap.bytesToEnd() < little;
	}

	private @Nullable Shortage shortage(MeteredTask task, boolean growthCounts, Largest largest, long now) {
		double room = this.tasks.room(task);
		HeapCharge charge = HeapCharge.whileRunning(task, room, now);
		LoadSum all = this.tasks.total;
		LoadSum own = task.queue.load;
		double wanted = all.bytes - task.charge.bytes + charge.bytes();
		double share = HeapCharge.THREAD_SHARE * room;
		// Small tasks pass large ones, within the share of one thread.
		boolean passes = charge.bytes() <= HeapCharge.SMALL * room && all.smallBytes <= share;
		// As in the banker's algorithm, the largest task must be able to reach its peak.
		if (!passes && all.pausable > 0 && wanted > share) {
			wanted += Math.max(0, largest.find().eventual - Math.max(charge.bytes(), largest.find().all.except(task)));
		}
		if (wanted > room) {
			return new Shortage(HEAP, load(wanted), wanted - room);
		}
		// More tasks that pause halfway would take the room of those that could end.
		if (!passes && all.pausedForHeap > 1 && task.heap.held() < all.pausedBytes / all.pausedForHeap
				&& all.pausedBytes - largest.find().paused > share) {
			return new Shortage(HEAP, load(wanted), all.pausedBytes);
		}
		// Each queue stands for a pool of its own, so only its own tasks' growth counts.
		double exposure = (all.bytes - own.bytes) / room + own.exposure - task.charge.exposure + charge.exposure();
		exposure -= Math.min(MAX_LENT, own.overdueGrowth - task.kind.load.overdueGrowth);
		// The half rounds the exposure to whole threads of the baseline.
		double most = 1 + 0.5 / task.queue.baseline();
		return (growthCounts && exposure > most) ? new Shortage(GROWTH, load(exposure * room), (exposure - most) * room)
				: null;
	}

	private double load(double taskBytes) {
		return (this.heap.base() + taskBytes) / this.heap.max();
	}

	/**
	 * A lack of heap.
	 *
	 * @param rule the rule that found it
	 * @param load the part of the heap that would be in use
	 * @param bytes what is missing
	 */
	record Shortage(String rule, double load, double bytes) {

	}

	/** The largest charges, found when first asked for. Valid until a charge changes. */
	final class Largest {

		private final long now;

		private final TopTwo all = new TopTwo();

		private final TopTwo notHopeless = new TopTwo();

		private final TopTwo notStuck = new TopTwo();

		private final TopTwo notParked = new TopTwo();

		/** The tasks that hold a connection. */
		private final TopTwo holders = new TopTwo();

		private int unpausedHolders;

		/** The largest charge of a task that is stuck waiting for a connection, or -1. */
		private double stuckForConnection = -1;

		/** The most bytes that any one task may yet come to hold. */
		private double eventual;

		/** The most bytes that one task holds which is paused for heap. */
		private double paused;

		/** A task has waited for a while, and not on a future as an HTTP client does. */
		private boolean contended;

		/** Such a wait is on a semaphore, a latch or the like, and not on a monitor. */
		private boolean awaitsSynchronizer;

		private boolean found;

		Largest(long now) {
			this.now = now;
		}

		private Largest find() {
			for (int i = 0; !this.found && i < HeapRule.this.tasks.all().size(); i++) {
				add(HeapRule.this.tasks.all().get(i));
			}
			this.found = true;
			return this;
		}

		/** True if the largest task awaits a connection, and no other holder runs. */
		private boolean awaitsPausedHolders(MeteredTask holder) {
			return this.stuckForConnection >= this.notHopeless.first
					&& this.unpausedHolders == (holder.isPaused() ? 0 : 1);
		}

		private void add(MeteredTask task) {
			boolean waits = task.isWaiting() || task.isPausedFor(Readings.CONNECTIONS);
			long waited = waits ? this.now - task.stateSince : 0;
			this.all.add(task.charge.bytes);
			this.notHopeless.add((waited > Backstop.END) ? 0 : task.charge.bytes);
			this.notStuck.add((waited > Backstop.PATIENCE) ? 0 : task.charge.bytes);
			boolean parked = task.awaitsLock();
			this.contended |= parked && waited > Objection.SOON.toNanos()
					&& !(LockSupport.getBlocker(task.thread) instanceof CompletableFuture.AsynchronousCompletionTask);
			this.awaitsSynchronizer |= parked && waited > Objection.SOON.toNanos()
					&& LockSupport.getBlocker(task.thread) instanceof AbstractOwnableSynchronizer;
			this.notParked.add((parked || waited > Backstop.PATIENCE) ? 0 : task.charge.bytes);
			this.paused = Math.max(this.paused, task.charge.pausedBytes);
			if (task.isPausedFor(Readings.CONNECTIONS) && waited > Backstop.PATIENCE) {
				this.stuckForConnection = Math.max(this.stuckForConnection, task.charge.bytes);
			}
			else if (task.connections > 0) {
				this.holders.add(task.charge.bytes);
				this.unpausedHolders += task.isPaused() ? 0 : 1;
			}
			if (task.heap.hasPassedCheckpoint() && !task.stated.statesHeap()) {
				this.eventual = Math.max(this.eventual, HeapCharge.eventual(task, HeapRule.this.tasks.room(task)));
			}
		}

	}

	private static final class TopTwo {

		private double first;

		private double second;

		void add(double bytes) {
			this.second = Math.max(this.second, Math.min(this.first, bytes));
			this.first = Math.max(this.first, bytes);
		}

		/** Returns the largest charge but for that of a task. */
		double except(MeteredTask task) {
			return (task.charge.bytes == this.first) ? this.second : this.first;
		}

	}

}
