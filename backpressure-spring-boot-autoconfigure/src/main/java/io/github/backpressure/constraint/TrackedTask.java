package io.github.backpressure.constraint;

import java.util.List;

import io.github.backpressure.constraint.Round.Seat;
import org.jspecify.annotations.Nullable;

/** A task at the gate or past it. Once it is admitted, this is its permit. */
public final class TrackedTask {

	/*
	 * The measurements below are guarded by the budget's lock, from the moment that the
	 * task is added to the tracker.
	 */

	final Gate gate;

	final Kind kind;

	final Thread thread;

	private final TaskProfile profile;

	private final Load load;

	volatile boolean started;

	/** Its work is done, so a wait from now on is for the gate's own locks. */
	volatile boolean ending;

	/** Has ended or was abandoned, and counts for nothing. */
	volatile boolean released;

	long startedAt;

	/** Has not been seen blocked yet, so it may be using a core and growing. */
	boolean fresh = true;

	/** The thread's counters at the start, or -1 where it has none. */
	long cpuAtStart = -1;

	long bytesAtStart = -1;

	/** Was using a core, or waiting for one, when it was last looked at. */
	boolean busy = true;

	long lookedAt;

	/** For how long it has been seen busy since its first wait. */
	long lateBusyNanos;

	/** The thread's CPU time when it was last seen in native code, or -1, and when. */
	long cpuInNative = -1;

	long inNativeAt;

	/** When it was first seen blocked, and its thread's CPU time then, or -1. */
	long blockedAt;

	long cpuWhenBlocked = -1;

	long cpuAccounted;

	long cpuAccountedAt;

	/** Its own recent use of a core. */
	double share;

	long allocated;

	/** What it had allocated when it first blocked. */
	long allocatedEarly;

	/** Its age when it was last seen to have allocated little, for its kind. */
	long leanNanos;

	/** What it allocated after its first wait, and held through another wait. */
	long allocatedLate;

	/** Its share of what the process allocated while none of its kind was fresh. */
	long sharedLate;

	/** A collection may have moved what it holds to the old generation. */
	boolean survived;

	/** What it counts for in a {@link Tally}. */
	double cores;

	long bytes;

	long knownBytes;

	/** Its place among those that rest in a {@link Roster}, if it is one of them. */
	int restingAt;

	/** Confined to the task's own thread, as are the fields below. */
	@Nullable Seat seat;

	boolean begun;

	long waitedNanos;

	boolean mayMakeRoomSoon;

	List<Charge> charges = List.of();

	TrackedTask(Gate gate, TaskProfile profile, Kind kind, Load load, Thread thread) {
		this.gate = gate;
		this.profile = profile;
		this.kind = kind;
		this.load = load;
		this.thread = thread;
	}

	/** Returns the name of the task's queue. */
	public String queueName() {
		return this.gate.queueName();
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.profile;
	}

	/** Returns the load expected of the task: predicted or declared, else learned. */
	public Load expectedLoad() {
		Load learned = this.kind.learned();
		return new Load(this.load.statesCores() ? this.load.cores() : learned.cores(),
				this.load.statesHeap() ? this.load.heapBytes() : learned.heapBytes(), this.load.resources());
	}

	long age(long now) {
		return this.started ? Math.max(0, now - this.startedAt) : 0;
	}

	boolean isUnderway() {
		return this.started && !this.released;
	}

	/** Returns the part of what it has allocated so far that should still be live. */
	double keptBytes() {
		return this.kind.keep * this.allocated;
	}

	/** Returns the part of the load that was declared or predicted, and not learned. */
	Load stated() {
		return this.load;
	}

	/** The weight that a task has put on the model of a resource. */
	record Charge(ResourceModel model, double weight, boolean declared) {
	}

}
