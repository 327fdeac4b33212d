package io.github.backpressure.internal.limit;

import java.util.concurrent.TimeUnit;

/**
 * How many tasks of one kind may run at once: the size that {@link HillClimb} finds,
 * under the cap of {@link Backoff}. A rise is paced, so that a dependency can refuse the
 * first call too many before others follow. Its monitor guards it.
 */
public final class AdaptiveLimit {

	/** A smaller {@code max-concurrency} is the user's own choice of a size. */
	private static final int MIN_ADAPTIVE = 16;

	/** A refusal takes a round trip, which is well under this, however long tasks are. */
	private static final double MAX_DOUBLING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	private final Backoff backoff = new Backoff();

	private HillClimb climb = new HillClimb(1, 1);

	/** Zero until it is set. */
	private int baseline;

	private int stored;

	private int ceiling = Integer.MAX_VALUE;

	private int running;

	/** The running tasks whose latest call was refused. */
	private int refused;

	private double paced;

	private long pacedAt;

	private boolean wasFull;

	/** Starts over from a baseline, unless that is the one in force. */
	public synchronized void setBaseline(int baseline) {
		if (baseline != this.baseline) {
			this.climb = new HillClimb(baseline, Math.max(baseline, this.stored));
			this.baseline = baseline;
			this.paced = baseline;
			this.stored = 0;
		}
	}

	/** Sets the most tasks that another rule lets run, so that the search turns there. */
	public synchronized void setCeiling(int ceiling) {
		this.ceiling = ceiling;
	}

	/** Takes a size that worked before a restart, and rises to it at its pace. */
	public synchronized void restore(int size) {
		this.stored = size;
		this.baseline = 0;
	}

	/** Returns the size to keep across a restart. */
	public synchronized int stored() {
		return (this.baseline == 0) ? this.stored : Math.min(this.climb.proven(), this.backoff.cap());
	}

	/** Returns the size under a queue's {@code max-concurrency}. */
	public synchronized int size(int max) {
		int size = isFixed(max) ? max : Math.min(max, (int) Math.min(this.paced, this.climb.size()));
		return Math.min(size, this.backoff.cap());
	}

	private boolean isFixed(int max) {
		return max < MIN_ADAPTIVE && max < 2 * this.baseline;
	}

	/** Lets the size rise at its pace if it is in full use, and returns it. */
	public synchronized int sizeForStart(int max, long now) {
		if (this.wasFull) {
			double doubling = Math.min(MAX_DOUBLING_NANOS, this.climb.latencyNanos() / 2);
			// Time in which nobody asked counts for at most a quarter of a doubling.
			this.paced *= Math.pow(2,
					Math.min(0.25, (now - this.pacedAt) / ((doubling > 0) ? doubling : MAX_DOUBLING_NANOS)));
		}
		this.paced = Math.min(this.paced, Math.min(this.climb.size(), this.backoff.cap()));
		this.pacedAt = now;
		this.wasFull = this.running >= (int) this.paced;
		return size(max);
	}

	/** Counts a task that starts. */
	public synchronized Call onStart(int max, long now) {
		this.running++;
		Call call = new Call(isFixed(max) ? null : this.climb.onStart(this.running, Math.min(max, this.ceiling), now));
		onCall(call);
		return call;
	}

	/** Counts a refusal of a task's call, whatever the task goes on to do with it. */
	public synchronized void onRefusal(Call call) {
		setRefused(call, true);
		this.backoff.onFailure(call, this.running - this.refused, true, this.baseline);
	}

	/** Returns whether fewer calls are in flight than may be. */
	public synchronized boolean hasRoomForRetry() {
		return this.running - this.refused < this.backoff.cap();
	}

	/** Counts a task's first call, or one that follows a refusal. */
	public synchronized void onCall(Call call) {
		setRefused(call, false);
		call.epoch = this.backoff.epoch();
		call.concurrency = this.running - this.refused;
	}

	/** Counts a task that ends. One whose last call was refused has got nothing done. */
	public synchronized void onEnd(Call call, boolean succeeded, long latencyNanos, int max, long now) {
		boolean refused = call.refused;
		leave(call);
		if (!refused && succeeded) {
			this.backoff.onSuccess(call, isFixed(max) ? max : this.climb.size(), this.baseline);
		}
		else if (!refused) {
			this.backoff.onFailure(call, this.running - this.refused, false, this.baseline);
		}
		else {
			this.backoff.onLoss();
		}
		this.climb.onEnd(call.cohort, succeeded && !refused, latencyNanos, Math.min(max, this.ceiling), now);
	}

	/** Notes that a task is slow for a reason that says nothing of what it calls. */
	public synchronized void onDisturbance(Call call) {
		this.climb.onAbandon(call.cohort);
	}

	/** Counts a task that leaves unmeasured. */
	public synchronized void onAbandon(Call call) {
		leave(call);
		this.climb.onAbandon(call.cohort);
	}

	private void leave(Call call) {
		setRefused(call, false);
		this.running--;
	}

	private void setRefused(Call call, boolean refused) {
		this.refused += Boolean.compare(refused, call.refused);
		call.refused = refused;
	}

}
