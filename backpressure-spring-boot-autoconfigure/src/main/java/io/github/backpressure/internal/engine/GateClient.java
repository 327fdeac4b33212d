package io.github.backpressure.internal.engine;

import java.util.Objects;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.gate.Permit;
import org.jspecify.annotations.Nullable;

/**
 * One thread's dealings with its queue's gate, if the queue has one. It holds the gate's
 * permit for the task in hand. Other threads call only {@link #isInside} and
 * {@link #pausedNanos}.
 */
final class GateClient {

	private static final long OUTSIDE = Long.MIN_VALUE;

	private final @Nullable Gate gate;

	private final Timings timings;

	private @Nullable Permit permit;

	/** When the thread entered the call to the gate that it is in. */
	private volatile long enteredAt = OUTSIDE;

	/** The bytes that the thread's last task may have left behind. */
	private double lastBytes;

	/** The most that any of its tasks may have. */
	private double mostBytes;

	GateClient(@Nullable Gate gate, Timings timings) {
		this.gate = gate;
		this.timings = timings;
	}

	boolean isGated() {
		return this.gate != null;
	}

	/** Returns whether an entry may start without a permit, amid others as tiny. */
	boolean exempts(Entry<?> entry) {
		return this.gate == null || this.gate.exempts(entry.profile);
	}

	/**
	 * Asks for a permit, and returns whether the entry may start.
	 * @param awaited whether a running task waits for it
	 * @param forced whether it starts whatever the load
	 */
	boolean acquire(Entry<?> entry, boolean awaited, boolean forced) {
		if (this.gate == null) {
			return true;
		}
		this.enteredAt = System.nanoTime();
		try {
			this.permit = forced ? this.gate.acquire(entry.profile) : this.gate.tryAcquire(entry.profile, awaited);
			return this.permit != null;
		}
		finally {
			this.enteredAt = OUTSIDE;
		}
	}

	/** Returns whether other kinds may pass an entry that the gate has just held. */
	boolean mayPassOver(Entry<?> entry) {
		// A channel's order is never broken.
		return this.gate != null && !(entry instanceof ChannelEntry) && this.gate.mayPassOver(entry.profile);
	}

	boolean hasPermit() {
		return this.permit != null;
	}

	/** Returns whether the permit serves an entry: one that differs only in its key. */
	boolean hasPermitFor(Entry<?> entry) {
		if (this.permit == null) {
			return this.gate == null;
		}
		TaskProfile judged = this.permit.profile();
		return judged.kind().equals(entry.profile.kind()) && judged.priority() == entry.profile.priority()
				&& Objects.equals(judged.load(), entry.profile.load());
	}

	/** Returns whether the task in hand will likely block at once, and so free a core. */
	boolean mayMakeRoomSoon() {
		return this.permit != null && this.permit.mayMakeRoomSoon();
	}

	/** Has the gate measure the run that begins now. */
	void start(Entry<?> entry) {
		if (this.gate == null || this.permit == null) {
			return;
		}
		this.enteredAt = System.nanoTime();
		try {
			this.gate.start(this.permit, this.timings.ageNanos(entry),
					(entry.parent instanceof ChildTasks parent) ? parent.generation + 1 : 0);
		}
		catch (Throwable ex) {
			// The entry has left the backlog, and must run all the same.
			release(null);
		}
		this.enteredAt = OUTSIDE;
	}

	/**
	 * Releases the permit, if there is one.
	 * @param outcome what the gate is to learn, or null if nothing ran
	 */
	void release(@Nullable Outcome outcome) {
		Permit permit = this.permit;
		if (this.gate == null || permit == null) {
			return;
		}
		this.permit = null;
		this.enteredAt = System.nanoTime();
		try {
			if (outcome == Outcome.TIMED_OUT) {
				permit.onAnswer(true);
			}
			if (outcome != null) {
				this.gate.finish(permit, outcome != Outcome.FAILED && outcome != Outcome.TIMED_OUT);
				this.lastBytes = permit.leftBytes();
			}
			else {
				this.gate.abandon(permit);
			}
		}
		catch (Throwable ex) {
			// The application's tracker runs here, and must not cost a slot or a future.
		}
		this.enteredAt = OUTSIDE;
	}

	/**
	 * Returns whether a worker that has just run a task may stay beside so many others.
	 */
	boolean keepsWorker(int others) {
		double newBytes = Math.max(0, this.lastBytes - this.mostBytes);
		this.mostBytes += newBytes;
		return this.gate == null || this.gate.keepsWorker(others, newBytes);
	}

	/** Tells the gate that no work is waiting. */
	void clearHold() {
		if (this.gate != null) {
			this.gate.clearHold();
		}
	}

	/** Returns for how long the task has been paused. Read its entry first. */
	long pausedNanos() {
		Permit permit = this.permit;
		return (permit != null) ? permit.pausedNanos() : 0;
	}

	long recheckNanos() {
		return (this.gate != null) ? this.gate.recheckNanos() : WatchdogTimer.STEADY_NANOS;
	}

	/** Returns whether the thread is in a call to the gate, and does not seem to hang. */
	boolean isInside(long now) {
		long enteredAt = this.enteredAt;
		return enteredAt != OUTSIDE && now - enteredAt < WatchdogTimer.SLOW_NANOS;
	}

}
