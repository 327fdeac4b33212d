package io.github.backpressure.constraint;

import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.heap.TaskHeap;
import io.github.backpressure.internal.limit.Call;
import org.jspecify.annotations.Nullable;

/** A task that is at the gate or past it, and the gate's measurements of it. */
final class MeteredTask {

	/*
	 * RESERVED becomes RUNNING when the task starts. The meter moves it between RUNNING
	 * and BLOCKED by looking at its thread. The task itself enters GUARDED and PAUSED,
	 * and any thread may resume it. Every state can become RELEASED. The state is written
	 * under the budget's lock, which also guards all fields that are not final or
	 * volatile.
	 */

	final GatedQueue queue;

	final Kind kind;

	final Thread thread;

	/** The part of the load that was declared or predicted, and not learned. */
	final Load stated;

	final TaskHeap heap;

	/** What the task counts for in the sums. */
	final LoadSum charge = new LoadSum();

	final TaskProfile profile;

	volatile State state = State.RESERVED;

	/** The task is in the gate's own code, so a wait is not its own. */
	volatile boolean inGate;

	/** The rule that last held its start counts only tasks of its kind. */
	boolean atOwnLimit;

	/** When it entered its state. */
	long stateSince;

	/** Its index in the table of tasks, or -1. */
	int index = -1;

	long startedAt;

	/** The time from submission to start, in nanoseconds. */
	long queuedNanos;

	long guardedNanos;

	long pausedNanos;

	/** Nanoseconds between looks that both found it on a core, or waiting for one. */
	long busyNanos;

	/** When a look last found it running, if it has been so since. */
	long seenBusyAt;

	boolean seenBusy;

	/** The guarded wait that it is in, or last left. */
	@Nullable Wait wait;

	/** It has left a guarded wait, and needs or has one of its kind's cores. */
	boolean woken;

	/** The resource that it is paused for, while it is. */
	String pausedFor = "";

	/** Whether pauses end at {@link #pauseDeadline}. */
	boolean hasPauseDeadline;

	long pauseDeadline;

	/** The thread's CPU time when the task started, or -1 where it reports none. */
	long cpuAtStart = -1;

	/** The thread's CPU time when it was last read, and when that was. */
	long cpu;

	long cpuReadAt;

	/** The CPU time that the task has used since it started or last woke. */
	long cpuSinceWaking;

	/** Its entry in its kind's limit, from its start to its end. */
	@Nullable Call call;

	/** How many connections it holds. */
	int connections;

	/** The pool that it last took a connection from, and the most it held of one. */
	private @Nullable PoolSettings pool;

	private int connectionsAtOnce;

	private long connectedSince;

	private long connectedNanos;

	/** How many running tasks above it have submitted it, and may be waiting for it. */
	int generation;

	/** It held much heap when it last asked for a connection. */
	boolean large;

	/** A way out gave it its last connection. */
	volatile boolean pastShare;

	/** A hash of its stack at that connection, if it waited long or passed the share. */
	volatile int callSite;

	/** Until this time it has the priority of a thread that waits for its lock. */
	long inheritsUntil;

	/** A thread waits for its start, or for its lock while it waits for a connection. */
	boolean awaited;

	/** That thread holds a connection or is no task, or one such waits behind it. */
	boolean awaitedUrgently;

	MeteredTask(GatedQueue queue, TaskProfile profile, Kind kind, Load stated, Thread thread) {
		this.queue = queue;
		this.profile = profile;
		this.kind = kind;
		this.stated = stated;
		this.thread = thread;
		this.heap = new TaskHeap(kind.heap);
	}

	/** Returns whether the task is paused at a checkpoint. */
	boolean isPaused() {
		return this.state == State.PAUSED;
	}

	/** Returns its stated load, and what its kind has shown where it states none. */
	Load expectedLoad() {
		Load learned = this.kind.learned();
		return new Load(this.stated.statesCores() ? this.stated.cores() : learned.cores(),
				this.stated.statesHeap() ? this.stated.heapBytes() : learned.heapBytes(), this.stated.resources());
	}

	boolean isPausedFor(String resource) {
		return isPaused() && this.pausedFor.equals(resource);
	}

	boolean isUnderway() {
		return this.state != State.RESERVED && this.state != State.RELEASED;
	}

	/** Returns whether it is in a wait of its own, guarded or not. */
	boolean isWaiting() {
		return this.state == State.BLOCKED || this.state == State.GUARDED;
	}

	/** Returns whether nothing may hold it now. */
	boolean mustGoOn(long now) {
		return now - this.inheritsUntil < 0 || isExempt(now);
	}

	/** Returns whether its queue only observes, or a timeout of its own is at stake. */
	boolean isExempt(long now) {
		return this.queue.settings.observeOnly() || (this.hasPauseDeadline && now - this.pauseDeadline >= 0);
	}

	/** Returns for how long it has waited, or been paused. */
	long stillNanos(long now) {
		return (isWaiting() || isPaused()) ? now - this.stateSince : 0;
	}

	/** Returns whether it waits for another thread, and not for a socket or the clock. */
	boolean isParked() {
		Thread.State state = this.thread.getState();
		return isWaiting() && (state == Thread.State.WAITING || state == Thread.State.BLOCKED
				|| LockSupport.getBlocker(this.thread) != null);
	}

	/**
	 * The same outside a guarded wait, which is usually a client's wait for an answer.
	 */
	boolean awaitsLock() {
		return this.state == State.BLOCKED && isParked();
	}

	boolean sharesMethod(MeteredTask other) {
		return this.kind.equals(other.kind) && this.generation == other.generation;
	}

	boolean sharesCallSite(MeteredTask other) {
		return sharesMethod(other) && this.callSite == other.callSite;
	}

	/** Notes a connection, with which it holds so many of that pool. */
	void onConnect(PoolSettings pool, int atOnce, long now) {
		this.connectedSince = (this.connections++ == 0) ? now : this.connectedSince;
		this.connectionsAtOnce = Math.max(this.connectionsAtOnce, atOnce);
		this.pool = pool;
		this.kind.onConnect(atOnce);
	}

	void onDisconnect(long now) {
		this.connectedNanos += (--this.connections == 0) ? now - this.connectedSince : 0;
	}

	/** Teaches the kind what the task, which has ended, cost. */
	void teachKind(long now) {
		this.kind.learn(now - this.startedAt - this.pausedNanos, isMetered() ? this.cpu - this.cpuAtStart : 0,
				this.busyNanos, this.guardedNanos, this.heap.allocated);
		this.kind.learnConnections(this.pool, this.connectionsAtOnce, this.connectedNanos);
	}

	/** Returns whether the thread reports its CPU time, which a virtual one does not. */
	boolean isMetered() {
		return this.cpuAtStart >= 0;
	}

	enum State {

		/** Admitted, or being judged, and not started. */
		RESERVED,

		/** Using a core, or waiting for one. */
		RUNNING,

		/** In an unguarded wait, from which it may wake and allocate unasked. */
		BLOCKED,

		/** In a wait that ends in a checkpoint. */
		GUARDED,

		/** Held at a checkpoint. */
		PAUSED,

		/** Ended or abandoned. */
		RELEASED

	}

}
