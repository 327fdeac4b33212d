package io.github.backpressure.internal.gate;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Usage.Measure;
import io.github.backpressure.internal.heap.HeapCharges;
import io.github.backpressure.internal.heap.TaskHeap;
import io.github.backpressure.internal.limit.Call;
import org.jspecify.annotations.Nullable;

/** A task that is at the gate or past it, and what it counts for in the sums. */
final class MeteredTask {

	/*
	 * RESERVED becomes RUNNING when the task starts. The meter moves it between RUNNING
	 * and BLOCKED by looking at its thread. The task itself enters GUARDED and PAUSED,
	 * and any thread may resume it. A woken task that must pause is GUARDED again until
	 * it has the budget's lock. Every state can become RELEASED.
	 *
	 * The task's monitor guards its heap and its charges, and the state changes under it.
	 * PAUSED is entered and left under the budget's lock too, which is taken first.
	 */

	private static final CompletableFuture<Boolean> NOT_PAUSED = CompletableFuture.completedFuture(true);

	final GatedQueue queue;

	final Kind kind;

	final TaskProfile profile;

	/** The part of the load that was declared or predicted, and not learned. */
	final Load stated;

	final Thread thread;

	final TaskHeap heap;

	/** The pool of each connection that it holds. */
	final List<ConnectionLimit> connections = new CopyOnWriteArrayList<>();

	/** How many calls other threads are carrying out for it. */
	final AtomicInteger remoteCalls = new AtomicInteger();

	private final long[] charges = new long[Measure.values().length];

	volatile TaskState state = TaskState.RESERVED;

	/** When it entered its state. */
	volatile long since;

	/** The guarded wait that it is in, or whose end brought it to its checkpoint. */
	volatile @Nullable Wait wait;

	/** For how long it was in the state that its last checkpoint ended. */
	volatile long waitedNanos;

	/** When its paused thread last parked, or null if that thread is awake. */
	volatile @Nullable Long parkedAt;

	/** Wakes the remote calls that its pause holds, as unparking does its thread. */
	volatile CompletableFuture<Boolean> resumption = NOT_PAUSED;

	/** The task is in the gate's own code, so a wait of its thread is not its own. */
	volatile boolean inGate;

	/** The bytes that it may be charged without being judged again. */
	volatile double granted;

	/** The rule that has paused it, or last held its start. */
	volatile String heldBy = "";

	/** The pool of the connection that it is asking for. */
	volatile @Nullable ConnectionLimit wanted;

	/** When it last took a connection. */
	volatile long connectedAt;

	/** A hash of its stack, if it waited long for a connection or passed the share. */
	volatile int callSite;

	/** Its entry in its kind's limit, from its start to its end. */
	volatile @Nullable Call call;

	/** When its pauses must end, if a timeout of its own is at stake. */
	volatile @Nullable Long deadline;

	/** Until this time it has the priority of a thread that waits for its lock. */
	volatile long inheritsUntil;

	/** That thread holds a connection or is no task, or one such waits behind it. */
	volatile boolean urgent;

	/** A running task waits for its start. */
	boolean awaited;

	/** How many running tasks above it have submitted it, and may be waiting for it. */
	int generation;

	/** What is measured of it, to teach its kind. */
	final TaskCost cost = new TaskCost();

	MeteredTask(GatedQueue queue, TaskProfile profile, Kind kind, Load stated, Thread thread, long now) {
		this.queue = queue;
		this.profile = profile;
		this.kind = kind;
		this.stated = stated;
		this.thread = thread;
		this.heap = new TaskHeap(kind.heap, queue.ledger.heap().max());
		this.since = now;
		this.inheritsUntil = now;
	}

	/** Enters a state, or stays in it, and brings the charges up to date. */
	synchronized void move(TaskState state, long now) {
		if (state != this.state) {
			this.cost.add(this.state, now - this.since);
			this.state = state;
			this.since = now;
		}
		double bytes = bytesIn(state);
		this.queue.ledger.charges().charge(this.heap, this.stated.statesHeap() ? 0 : bytes, this.queue.room());
		charge(Measure.BYTES, (long) bytes);
		this.granted = Math.min(this.granted, Ledger.withTolerance(bytes));
		// A task that has only just begun or woken has not shown what it will do.
		boolean young = state == TaskState.RESERVED
				|| (state == TaskState.RUNNING && now - this.since < Kind.BRIEF_NANOS);
		boolean computes = young ? !this.kind.isBrief() || !this.heap.handlesNoData() : state == TaskState.RUNNING;
		double cores = this.stated.statesCores() ? this.stated.cores() : computes ? 1 : 0;
		charge(Measure.MILLICORES, (state != TaskState.RELEASED) ? Math.round(1000 * cores) : 0);
		boolean isLong = state == TaskState.RUNNING && now - this.cost.startedAt >= Kind.LONG_NANOS;
		charge(Measure.LONG_MILLICORES, isLong ? charged(Measure.MILLICORES) : 0);
		boolean unchecked = !this.stated.statesHeap() && (young || isUncheckedIn(state));
		charge(Measure.UNCHECKED, unchecked ? 1 : 0);
		charge(Measure.HUNG, (unchecked && this.kind.isHung(stillNanos(now))) ? 1 : 0);
		charge(Measure.PARKED, isBlockedByThread() ? 1 : 0);
		charge(Measure.AWAITS_TURN, awaitsTurn() ? 1 : 0);
		charge(Measure.AWAITS_CONNECTION, isPausedBy(Rule.CONNECTIONS) ? 1 : 0);
	}

	/** Lets the task run, and grow a little beyond what it was judged for. */
	synchronized void grant(long now) {
		move(TaskState.RUNNING, now);
		renewGrant();
	}

	/** A task that went on without room is granted none, and so is judged again. */
	synchronized void renewGrant() {
		this.granted = needsNoRoom() ? 0 : Ledger.withTolerance((double) charged(Measure.BYTES));
	}

	/** Returns whether it is too small for a pause to be worth its connection. */
	boolean needsNoRoom() {
		return !this.connections.isEmpty() && !this.stated.statesHeap() && isSmall();
	}

	/** Takes a connection of a pool if the share allows that, or is to be passed. */
	synchronized boolean tryConnect(ConnectionLimit pool, boolean pastShare, long now) {
		if (!pool.tryTake(pastShare ? Integer.MAX_VALUE : pool.share(this.queue.thresholds.connections()), now)) {
			return false;
		}
		this.cost.connectedNanos -= this.connections.isEmpty() ? now : 0;
		this.connectedAt = now;
		this.connections.add(pool);
		pool.noteDepth(Collections.frequency(this.connections, pool));
		return true;
	}

	/** Gives back a connection, unless the task's end has done so. */
	synchronized void disconnect(ConnectionLimit pool, long now) {
		if (this.connections.remove(pool)) {
			pool.release(now);
			this.heap.beginStage();
			if (this.connections.isEmpty()) {
				this.cost.connectedNanos += now;
				this.deadline = null;
			}
		}
	}

	/** Returns the bytes that the task would be charged in a state. */
	synchronized double bytesIn(TaskState state) {
		if (state == TaskState.RELEASED) {
			return 0;
		}
		if (state == TaskState.PAUSED || this.stated.statesHeap()) {
			return Math.max(this.heap.held() + this.heap.arriving(), (double) this.stated.heapBytes());
		}
		HeapCharges charges = this.queue.ledger.charges();
		Wait wait = this.wait;
		return this.heap.readAhead() + ((state == TaskState.GUARDED && wait != null && wait != Wait.STREAM)
				? charges.forWait(this.heap, wait.allocates(), this.queue.room())
				: charges.forStep(this.heap, this.queue.room()));
	}

	private boolean isUncheckedIn(TaskState state) {
		Wait wait = this.wait;
		return switch (state) {
			case RUNNING, BLOCKED -> !this.heap.handlesNoData() || this.kind.borrowsData();
			case GUARDED -> wait != null && wait.allocates()
					&& (!this.heap.receivesNoData(wait == Wait.CALL) || this.kind.borrowsData());
			default -> false;
		};
	}

	private void charge(Measure measure, long amount) {
		long change = amount - this.charges[measure.index()];
		if (change != 0) {
			this.charges[measure.index()] = amount;
			this.kind.usage.add(measure, change);
			this.queue.usage.add(measure, change);
			this.queue.ledger.usage().add(measure, change);
		}
	}

	synchronized long charged(Measure measure) {
		return this.charges[measure.index()];
	}

	/** Returns a sum without this task's part in it. */
	synchronized long others(Usage usage, Measure measure) {
		return usage.get(measure) - charged(measure);
	}

	synchronized double held() {
		return this.heap.held();
	}

	synchronized boolean isSmall() {
		return this.heap.isSmall();
	}

	/** Returns whether it holds more than one thread's part of the room. */
	boolean holdsMuch() {
		return held() * this.queue.baseline() > this.queue.room();
	}

	/** Returns whether it is in the middle of a response. */
	boolean isReading() {
		return this.wait == Wait.STREAM || this.wait == Wait.REMOTE;
	}

	boolean isUnderway() {
		return this.state != TaskState.RESERVED && this.state != TaskState.RELEASED;
	}

	boolean isPaused() {
		return this.state == TaskState.PAUSED;
	}

	boolean isPausedBy(String rule) {
		return isPaused() && this.heldBy.equals(rule);
	}

	/** Returns whether it is paused for a core, or for a place among the unchecked. */
	boolean awaitsTurn() {
		return isPausedBy(Rule.CPU) || isPausedBy(Rule.GROWTH);
	}

	/** Returns whether it is in a wait of its own, guarded or not. */
	boolean isWaiting() {
		return this.state == TaskState.BLOCKED || this.state == TaskState.GUARDED;
	}

	/** Returns for how long it has waited, or been paused. */
	long stillNanos(long now) {
		return (isWaiting() || isPaused()) ? now - this.since : 0;
	}

	/** Returns whether its queue only observes, or a timeout of its own is at stake. */
	boolean isExempt(long now) {
		Long deadline = this.deadline;
		// The timeout on a remote call is not known, and a pool of threads would meet it.
		boolean timed = this.remoteCalls.get() > 0 && !this.inGate
				&& this.thread.getState() == Thread.State.TIMED_WAITING
				&& this.queue.running.get() <= this.queue.baseline();
		return this.queue.settings.observeOnly() || timed || (deadline != null && now - deadline >= 0);
	}

	/**
	 * Returns whether the locks that its thread has owned since a time are the task's
	 * own. A paused thread that wakes to poll takes others for a moment.
	 */
	boolean hasRestedSince(long time) {
		Long parkedAt = this.parkedAt;
		return isPaused() && this.since - time <= 0 && (!this.inGate || this.thread.equals(Thread.currentThread())
				|| (parkedAt != null && parkedAt - time <= 0));
	}

	boolean inherits(long now) {
		return now - this.inheritsUntil < 0;
	}

	/** Returns whether it waits for another thread, and not for a socket or the clock. */
	boolean isParked() {
		Thread.State state = this.thread.getState();
		return isWaiting() && (state == Thread.State.WAITING || state == Thread.State.BLOCKED
				|| LockSupport.getBlocker(this.thread) != null);
	}

	/** The same outside a guarded wait, which is a client's wait for an answer. */
	boolean isBlockedByThread() {
		return this.state == TaskState.BLOCKED && isParked();
	}

	/** Returns whether it is blocked by a monitor, a lock or a semaphore. */
	boolean isBlockedByLock() {
		Object blocker = LockSupport.getBlocker(this.thread);
		return this.state == TaskState.BLOCKED && !this.inGate
				&& (this.thread.getState() == Thread.State.BLOCKED || (blocker instanceof AbstractOwnableSynchronizer
						&& blocker.getClass().getEnclosingClass() != CountDownLatch.class));
	}

	/**
	 * Returns whether it is blocked by a synchronizer whose owner the JVM does not show.
	 * With the others, {@link PriorityInheritance} tells a deadlock from brief
	 * contention.
	 */
	boolean isBlockedByUnknownOwner() {
		Object blocker = LockSupport.getBlocker(this.thread);
		boolean virtual = this.cost.bytesCounter < 0;
		boolean shown = this.thread.getState() == Thread.State.BLOCKED
				|| (blocker instanceof AbstractOwnableSynchronizer
						&& blocker.getClass().getEnclosingClass() == ReentrantLock.class);
		return isBlockedByThread() && !this.inGate && !awaitsFuture() && (virtual || !shown);
	}

	/** Returns whether it waits for a future, other than for a response's headers. */
	boolean awaitsFuture() {
		Object blocker = LockSupport.getBlocker(this.thread);
		return (this.state == TaskState.BLOCKED || (this.state == TaskState.GUARDED && this.wait == Wait.CALL))
				&& blocker instanceof Future;
	}

	/** Returns whether it may be waiting for another task, as for what that has taken. */
	boolean mayAwait(MeteredTask other) {
		return isBlockedByLock()
				|| (isBlockedByThread() && (!sharesMethod(other) || this.heap.stage() < other.heap.stage()));
	}

	boolean sharesMethod(MeteredTask other) {
		return this.kind.equals(other.kind) && this.generation == other.generation;
	}

	boolean sharesCallSite(MeteredTask other) {
		return sharesMethod(other) && this.callSite == other.callSite;
	}

}
