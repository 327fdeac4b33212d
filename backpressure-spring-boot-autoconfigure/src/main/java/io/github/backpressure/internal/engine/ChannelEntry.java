package io.github.backpressure.internal.engine;

import java.util.Comparator;

import io.github.backpressure.Outcome;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * An entry that its channel steers. It can be set aside, where it keeps its slot but no
 * worker takes it, and it can go back to waiting after a run. A queue holds either these
 * or other entries, and these only in FIFO order.
 *
 * @param <T> the type of the future's value
 */
public abstract class ChannelEntry<T> extends Entry<T> {

	/*
	 * An entry that is set aside is waiting like any other, so whatever can end queued
	 * work can end it. Its position orders it among the others, and changes only while it
	 * is aside.
	 */

	static final Comparator<ChannelEntry<?>> BY_POSITION = Comparator.comparingLong((entry) -> entry.position);

	/** Added to a number, gives a position ahead of all that were handed out. */
	private static final long FRONT = Long.MIN_VALUE;

	private final long number;

	long position;

	/** Orders it among the entries that are aside, while its position may change. */
	long positionWhenSetAside;

	private volatile SharedScheduler.@Nullable Timer retryTimer;

	protected ChannelEntry(ChannelHost host, TaskProfile profile) {
		super(host, profile);
		this.number = host.nextNumber();
		this.position = this.number;
	}

	/**
	 * Called by the offering thread once the entry has a slot. It must {@link #enqueue},
	 * {@link #setAside} or {@link #giveUp} the entry, or throw having done none of them.
	 */
	protected abstract void onAdmitted();

	/** Does the work on a worker's thread, and keeps what it throws for the result. */
	protected abstract void attempt();

	/** Judges the run that has just ended, on its thread. Must not throw. */
	protected abstract RunResult runResult();

	/** Called last on the thread of a run that no other will follow. */
	protected abstract void afterLastRun();

	/** Called once the entry is aside after a run, where searches can find it again. */
	protected abstract void onWaitingAgain();

	private ChannelHost queue() {
		return (ChannelHost) this.host;
	}

	protected final long number() {
		return this.number;
	}

	/** Returns the time of the offer, in nanoseconds on the queue's clock. */
	protected final long offeredAt() {
		return this.submittedAt;
	}

	/** Returns whether the entry is neither running nor settled. */
	protected final boolean isQueued() {
		return isWaiting();
	}

	/** Joins the back of the backlog. */
	public final void enqueue() {
		queue().enqueue(this);
	}

	/** Stays aside until {@link #rejoin}. Runs none of the application's code. */
	public final void setAside() {
		queue().setAside(this);
	}

	/** Takes the position that the entry would have had, if it is still aside. */
	public final void rejoin() {
		queue().rejoin(this);
	}

	/** Releases the slot of an entry that is not wanted after all, and tells nobody. */
	protected final void giveUp(Outcome outcome) {
		if (claim(outcome)) {
			this.host.onWithdrawn(this, outcome);
		}
	}

	/**
	 * Ends a waiting entry and announces it on this thread; false if it was not waiting.
	 */
	public final boolean withdraw(Outcome outcome) {
		return queue().withdraw(this, outcome);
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

	/** Has the runner account for a run, then ends the entry or lets it wait again. */
	final void conclude(Runner runner) {
		RunResult result = isRunningHere() ? runResult() : RunResult.FAILED;
		boolean stopped = stopRunning(result.outcome(), runner);
		if (stopped && result.outcome() == null) {
			waitAgain(result);
			return;
		}
		try {
			if (stopped) {
				announce(null, null);
			}
		}
		finally {
			afterLastRun();
		}
	}

	private void waitAgain(RunResult result) {
		try {
			setAside();
			Runnable due = () -> {
				this.position = result.first() ? FRONT + this.number : queue().nextNumber();
				rejoin();
			};
			// A shutdown that has swept the backlog must get the entry before a worker
			// can.
			queue().afterAdding();
			onWaitingAgain();
			if (result.delayNanos() == 0) {
				due.run();
				return;
			}
			this.retryTimer = SharedScheduler.schedule(due, result.delayNanos());
			if (isSettled()) {
				onSettled();
			}
		}
		catch (OutOfMemoryError ex) {
			// The next attempt cannot be arranged, so the last one's failure stands.
			withdraw(Outcome.FAILED);
		}
	}

	@Override
	final void onSettled() {

		SharedScheduler.Timer timer = this.retryTimer;
		if (timer != null) {
			timer.cancel();
		}
	}

	/** A completion names its outcome, and needs no exception. */
	@Override
	final @Nullable Throwable explainDiscard() {
		return null;
	}

	@Override
	protected final T call() {
		throw new IllegalStateException("A channel's entry is run by attempts");
	}

	@Override
	protected final Runnable handBack() {
		return this::attempt;
	}

	/** What a channel's entry needs of its queue. */
	public interface ChannelHost extends Host {

		/** Returns a number higher than any before it. */
		long nextNumber();

		void enqueue(ChannelEntry<?> entry);

		void setAside(ChannelEntry<?> entry);

		/** Makes an entry that is aside available to workers, at its position. */
		void rejoin(ChannelEntry<?> entry);

		boolean withdraw(ChannelEntry<?> entry, Outcome outcome);

		/** Lets the deadline and a shutdown see an entry that has begun to wait. */
		void afterAdding();

	}

}
