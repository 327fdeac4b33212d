package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.support.Daemons;
import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** A task's latest call to a database, which a stop cancels or has to wait for. */
final class PendingCall {

	/** Ample for a task to close its connection and return after its last commit. */
	private static final long TIMEOUT_GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

	/** Shorter, because a thread waits for a cancellation or an abort. */
	static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

	/** When a silent server is given up. PostgreSQL's driver allows a cancel as long. */
	static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(10);

	/** A cancellation does network I/O. There is at most one for each running task. */
	private static final Executor cancellers = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS,
			new SynchronousQueue<>(), Daemons.named("backpressure-canceller"));

	private static final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(PendingCall.class);

	private final StoppableTask.Call call;

	private final @Nullable GatedTask gated = GatedTask.current();

	/** Taken during a cancellation, and for good once the call has ended. */
	private final Semaphore cancellable = new Semaphore(1);

	private volatile long endedAt;

	private volatile boolean ended;

	PendingCall(StoppableTask.Call call) {
		this.call = call;
	}

	/** Returns whether the call has committed just now, or may yet. */
	boolean defers(Discard discard, long requestedAt) {
		long now = System.nanoTime();
		long grace = (discard == Discard.TIMED_OUT) ? TIMEOUT_GRACE_NANOS : GRACE_NANOS;
		return (this.ended ? now - this.endedAt < grace : now - requestedAt < ANSWER_NANOS) && this.call.commits();
	}

	/** Keeps a pause at the gate from using up the time to return after a commit. */
	void discountPause() {
		if (this.gated != null && this.gated.isPaused()) {
			this.endedAt = System.nanoTime();
		}
	}

	/** Cancels the call on another thread, unless it has ended or that is under way. */
	void cancel() {
		if (this.ended || !this.cancellable.tryAcquire()) {
			return;
		}
		try {
			cancellers.execute(this::cancelHere);
		}
		catch (OutOfMemoryError ex) {
			// The next tick tries again.
			this.cancellable.release();
		}
	}

	private void cancelHere() {
		try {
			this.call.cancel();
		}
		catch (Exception ex) {
			failures.log(Level.WARNING, () -> "The statement of a stopped task could not be cancelled", ex);
		}
		finally {
			this.cancellable.release();
		}
	}

	/** Waits out a cancellation, which could else hit the connection's next user. */
	void end() {
		boolean interrupted = false;
		long start = System.nanoTime();
		for (boolean done = this.cancellable.tryAcquire(); !done;) {
			try {
				long left = ANSWER_NANOS - (System.nanoTime() - start);
				done = left <= 0 || this.cancellable.tryAcquire(left, TimeUnit.NANOSECONDS);
			}
			catch (InterruptedException ex) {
				interrupted = true;
			}
		}
		this.endedAt = System.nanoTime();
		this.ended = true;
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
	}

}
