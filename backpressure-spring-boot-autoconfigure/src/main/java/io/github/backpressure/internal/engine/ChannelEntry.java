package io.github.backpressure.internal.engine;

import java.util.Comparator;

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

	private final long id;

	long position;

	/** Orders it among the entries that are aside, while its position may change. */
	long positionWhenSetAside;

	volatile SharedScheduler.@Nullable Timer retryTimer;

	/**
	 * Creates an entry.
	 * @param id a number higher than any before it, which is also its first position
	 */
	protected ChannelEntry(Host host, TaskProfile profile, long id) {
		super(host, profile);
		this.id = id;
		this.position = id;
	}

	/**
	 * Called by the offering thread once the entry has a slot. It must enqueue the entry,
	 * set it aside or give it up, or throw having done none of them.
	 */
	protected abstract void onAdmitted();

	/** Does the work on a worker's thread, and keeps what it throws for the result. */
	protected abstract void attempt();

	/** Judges the run that has just ended, on its thread. Must not throw. */
	protected abstract RunResult runResult();

	/** Called last on the thread of a run that no other will follow. */
	protected abstract void afterLastRun();

	/** Called on the thread of a run that another is to follow, to arrange that one. */
	protected abstract void waitAgain(RunResult result);

	/** Called once the entry is aside after a run, where searches can find it again. */
	protected abstract void onWaitingAgain();

	public final long id() {
		return this.id;
	}

	/** Returns the time of the offer, in nanoseconds on the queue's clock. */
	protected final long offeredAt() {
		return this.submittedAt;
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

}
