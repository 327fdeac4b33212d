package io.github.backpressure.internal.engine;

import java.util.Comparator;
import java.util.concurrent.Future;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * An entry that its owner steers: it can hold its slot while it stays out of line, and go
 * back to waiting after a run. A queue holds either parcels or other entries, and parcels
 * only in FIFO order. They are never lent a place, which would break that order.
 *
 * @param <T> the type of the future's value
 */
public abstract class ChannelEntry<T> extends Entry<T> {

	/*
	 * A parcel that is set aside is waiting like any other entry, so whatever can end
	 * queued work can end it. Its place orders it among the others, and changes only
	 * while the backlog does not hold it.
	 */

	static final Comparator<ChannelEntry<?>> BY_PLACE = Comparator.comparingLong((parcel) -> parcel.place);

	/** Added to a number, gives a place ahead of all that were handed out. */
	private static final long FRONT = Long.MIN_VALUE;

	private final long number;

	long place;

	private volatile @Nullable Future<?> timer;

	/**
	 * Creates a parcel.
	 * @param dispatcher its queue
	 * @param profile what the gate is to know of it
	 * @param number from {@link ChannelEntries#nextNumber()}
	 */
	protected ChannelEntry(Dispatcher dispatcher, TaskProfile profile, long number) {
		super(dispatcher, profile);
		this.number = number;
		this.place = number;
	}

	/**
	 * Called by the offering thread once the parcel has a slot. It must {@link #enqueue},
	 * {@link #setAside} or {@link #giveUp} the parcel, or throw having done none of them.
	 */
	protected abstract void onAdmitted();

	/** Does the work on a worker's thread, and keeps what it throws for the verdict. */
	protected abstract void attempt();

	/** Judges the run that has just ended, on its thread. Must not throw. */
	protected abstract RunResult runResult();

	/** Called last on the thread of a run that no other will follow. */
	protected abstract void afterLastRun();

	/** Called once the parcel is aside after a run, where searches can find it again. */
	protected abstract void onWaitingAgain();

	protected final long number() {
		return this.number;
	}

	/** Returns the time of the offer, by {@link Dispatcher#nanoTime()}. */
	protected final long offeredAt() {
		return this.submittedAt;
	}

	/** Returns whether the parcel is neither running nor settled. */
	protected final boolean isQueued() {
		return isWaiting();
	}

	/** Returns whether the parcel has its outcome, announced or not. */
	protected final boolean isSettled() {
		return hasOutcome();
	}

	/** Joins the back of the line. */
	protected final void enqueue() {
		this.dispatcher.backlog.add(this);
	}

	/** Stays out of line until {@link #rejoin}. Runs none of the application's code. */
	protected final void setAside() {
		this.dispatcher.backlog.setAside(this);
	}

	/**
	 * Gives back the slot of a parcel that is not wanted after all. It is not announced.
	 */
	protected final void giveUp(Outcome outcome) {
		if (claim(outcome)) {
			this.dispatcher.release(outcome);
		}
	}

	/** Takes the place in line that the parcel would have had, if it is still aside. */
	protected final void rejoin() {
		rejoin(this.place);
	}

	private void rejoin(long place) {
		for (int attempt = 0;; attempt++) {
			try {
				this.dispatcher.backlog.bringBack(this, place);
				break;
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, attempt);
			}
		}
		this.dispatcher.crew.call();
	}

	/**
	 * Ends a waiting parcel, and announces it on this thread; false if it was not
	 * waiting.
	 */
	protected final boolean withdraw(Outcome outcome) {
		this.dispatcher.discards.beginAnnouncing();
		try {
			if (!claim(outcome)) {
				return false;
			}
			this.dispatcher.withdraw(outcome);
			announce(outcome, null, null);
			return true;
		}
		finally {
			this.dispatcher.discards.endAnnouncing();
		}
	}

	@Override
	final void run(Runner runner) {
		try {
			if (isRunningHere()) {
				attempt();
			}
		}
		finally {
			conclude(runner);
		}
	}

	/** Has the runner account for a run, then ends the parcel or lets it wait again. */
	final void conclude(Runner runner) {
		RunResult verdict = isRunningHere() ? runResult() : RunResult.FAILED;
		Outcome outcome = verdict.outcome();
		boolean overruled = !stopRunning(outcome);
		runner.leave(this, overruled ? awaitOutcome() : outcome);
		if (outcome == null && !overruled) {
			waitAgain(verdict);
			return;
		}
		try {
			if (outcome != null && !overruled) {
				announce(outcome, null, null);
			}
		}
		finally {
			afterLastRun();
		}
	}

	private void waitAgain(RunResult verdict) {
		try {
			setAside();
			Runnable due = () -> rejoin(verdict.first() ? FRONT + this.number : this.dispatcher.entries().nextNumber());
			// A shutdown that has swept the backlog must get the parcel before a worker
			// can.
			this.dispatcher.afterOffer();
			onWaitingAgain();
			if (verdict.delayNanos() == 0) {
				due.run();
				return;
			}
			this.timer = SharedScheduler.schedule(due, verdict.delayNanos());
			if (hasOutcome()) {
				onSettled();
			}
		}
		catch (OutOfMemoryError ex) {
			withdraw(Outcome.FAILED);
		}
	}

	@Override
	final void onSettled() {
		Future<?> timer = this.timer;
		if (timer != null) {
			timer.cancel(false);
		}
	}

	@Override
	final boolean isToldWhy() {
		return false;
	}

	@Override
	protected final T call() {
		throw new IllegalStateException("A parcel is run by attempts");
	}

	@Override
	protected final Runnable unstartedTask() {
		return this::attempt;
	}

}
