package io.github.backpressure.internal.limit;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.limit.Call.State;

/**
 * How many tasks of one kind may run at once: the size that {@link HillClimb} finds,
 * under the cap of {@link FailureBackoff}. A rise is paced, so that a dependency can
 * refuse the first call too many before others follow. It is not thread-safe.
 */
public final class AdaptiveLimit {

	/** A smaller {@code max-concurrency} is the user's own choice of a size. */
	private static final int MIN_ADAPTIVE = 16;

	/** A refusal takes a round trip, which is well under this, however long tasks are. */
	private static final double MAX_DOUBLING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	/** Time in which nobody asked counts for at most this part of a doubling. */
	private static final double MAX_RISE = 0.25;

	/** Zero until it is set. */
	private int baseline;

	private int stored;

	private HillClimb climb = new HillClimb(1, 1);

	private final FailureBackoff backoff = new FailureBackoff();

	private int running;

	/** The running tasks whose latest call was refused. */
	private int refused;

	/** The running tasks that await a retry or its answer. */
	private int retrying;

	private double paced;

	private long pacedAt;

	private boolean wasFull;

	/** Starts over from a baseline, unless that is the one in force. */
	public void setBaseline(int baseline) {
		if (baseline != this.baseline) {
			this.climb = new HillClimb(baseline, Math.max(baseline, this.stored));
			this.baseline = baseline;
			this.paced = baseline;
			this.stored = 0;
		}
	}

	/**
	 * Takes a size that worked before a restart, to which the limit rises at its pace.
	 */
	public void restore(int size) {
		this.stored = size;
		this.baseline = 0;
	}

	/** Returns the size to keep across a restart. */
	public int stored() {
		return (this.baseline == 0) ? this.stored : Math.min(this.climb.proven(), this.backoff.cap());
	}

	/** Returns the size under a queue's {@code max-concurrency}. */
	public int size(int max) {
		int size = isFixed(max) ? max : Math.min(max, (int) Math.min(this.paced, this.climb.size()));
		return Math.min(size, this.backoff.cap());
	}

	private boolean isFixed(int max) {
		return max < MIN_ADAPTIVE && max < 2 * this.baseline;
	}

	/** Brings the size up to date, and returns how many tasks a new one may be among. */
	public int sizeForStart(int max, long now) {
		this.climb.growBlindly(this.running, max, now);
		if (this.wasFull) {
			double latency = this.climb.latencyNanos();
			double doubling = Double.isNaN(latency) ? MAX_DOUBLING_NANOS : Math.min(MAX_DOUBLING_NANOS, latency / 2);
			this.paced *= Math.pow(2, Math.min(MAX_RISE, (now - this.pacedAt) / doubling));
		}
		this.paced = Math.min(this.paced, Math.min(this.climb.size(), this.backoff.cap()));
		this.pacedAt = now;
		this.wasFull = this.running >= (int) this.paced;
		// A retry counts twice, so that no new task races it for the slot that it got.
		return size(max) - this.retrying;
	}

	/** Counts a task that starts. */
	public Call onStart(int max, long now) {
		this.running++;
		Call call = new Call(isFixed(max) ? null : this.climb.onStart(this.running, max, now));
		this.backoff.onCall(call, inFlight());
		return call;
	}

	/** Counts the answer to a task's call, whatever the task goes on to do with it. */
	public void onAnswer(Call call, boolean refused) {
		move(call, State.IN_FLIGHT);
		if (refused) {
			this.backoff.onFailure(call, inFlight(), true, 1);
			move(call, State.REFUSED);
		}
	}

	/** Notes that a task whose call was refused is about to call again. */
	public void awaitRetry(Call call) {
		move(call, State.AWAITING_RETRY);
	}

	/** Returns whether fewer calls are in flight than when a task's call was refused. */
	public boolean mayRetry(Call call) {
		return inFlight() < Math.max(1, Math.min(this.backoff.cap(), call.concurrency - 1));
	}

	/** Counts the call that follows a refused one. */
	public void onRetry(Call call) {
		move(call, State.RETRYING);
		this.backoff.onCall(call, inFlight());
	}

	/** Counts a task that ends. One whose last call was refused has got nothing done. */
	public void onEnd(Call call, boolean succeeded, long latencyNanos, int max, long now) {
		boolean refused = call.isRefused();
		if (!refused && succeeded) {
			this.backoff.onSuccess(call);
		}
		else if (!refused) {
			this.backoff.onFailure(call, inFlight(), false, this.baseline);
		}
		leave(call);
		this.climb.onEnd(call.window, succeeded && !refused, latencyNanos, max, now);
	}

	/** Counts a task that leaves unmeasured. */
	public void onAbandon(Call call) {
		leave(call);
		this.climb.onAbandon(call.window);
	}

	private void leave(Call call) {
		move(call, State.IN_FLIGHT);
		this.running--;
	}

	private int inFlight() {
		return this.running - this.refused;
	}

	private void move(Call call, State state) {
		count(call, -1);
		call.state = state;
		count(call, 1);
	}

	private void count(Call call, int sign) {
		this.refused += call.isRefused() ? sign : 0;
		this.retrying += (call.state == State.AWAITING_RETRY || call.state == State.RETRYING) ? sign : 0;
	}

}
