package io.github.backpressure.internal.engine;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

import io.github.backpressure.internal.support.RateLimitedLogger;
import org.jspecify.annotations.Nullable;

/** One thread's loop: wait to be woken, run tasks while there are some, go idle. */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
final class Worker implements Runnable, WorkerSignal.Searcher {

	/*
	 * Whoever takes a worker off the pool's idle list owns it until wake(). The write of
	 * `woken` publishes the compensation. A worker lists itself as idle before it
	 * releases its permit or steps down, so that the signal which follows finds it and
	 * starts no thread.
	 */

	private static final RateLimitedLogger failures = RateLimitedLogger.nowAndThen(Worker.class);

	private static final Supplier<String> FAILURE = () -> "Worker " + Thread.currentThread().getName()
			+ " failed between tasks";

	final TaskRunner runner;

	final GateClient gate;

	private final Pool pool;

	private final WorkerSignal signal;

	private final TaskPoller poller;

	private final BatchMode batchMode;

	/** Set before the thread starts. */
	@Nullable Thread thread;

	/** The thread is to end, which frees the buffers that it keeps. */
	private boolean retires;

	private volatile boolean woken;

	private volatile long idleSince = System.nanoTime();

	private volatile @Nullable Compensation compensation;

	Worker(Pool pool, WorkerSignal signal, TaskPoller poller, TaskRunner runner, BatchMode batchMode) {
		this.pool = pool;
		this.signal = signal;
		this.poller = poller;
		this.runner = runner;
		this.gate = poller.gate;
		this.batchMode = batchMode;
	}

	@Override
	public void run() {
		while (!this.retires && awaitWaking()) {
			Compensation compensation = this.compensation;
			try {
				// This allocates, and a searcher that died of it would keep its role.
				this.runner.bindToThread();
				if (compensation == null) {
					work();
				}
				else if (this.poller.admit(compensation.child(), compensation.forced())) {
					this.runner.run(compensation.child(), true);
				}
			}
			catch (Throwable ex) {
				// In practice a full heap.
				failures.log(Level.ERROR, FAILURE, ex);
				park(WatchdogTimer.STEADY_NANOS);
			}
			goIdle(compensation != null);
		}
		TaskRunner.unbindFromThread();
		// The searcher starts one retirement at each poll, and each starts the next.
		this.pool.wakeSurplus();
	}

	private boolean awaitWaking() {
		while (!this.woken) {
			if (this.pool.retireIfSurplus(this)) {
				return false;
			}
			park(Math.max(WatchdogTimer.STEADY_NANOS, Pool.KEEP_ALIVE_NANOS - idleNanos()));
		}
		this.woken = false;
		return true;
	}

	private void work() {
		this.batchMode.reset();
		while (!this.retires && !this.signal.isBatching()) {
			Entry<?> entry = this.poller.poll();
			if (entry != null) {
				passOnSearch();
				long nanos = this.runner.run(entry, true);
				this.retires = !this.gate.keepsWorker(this.pool.size() - 1);
				this.batchMode.afterRun(nanos);
			}
			else if (this.poller.isHeld() && this.signal.volunteer(this)) {
				// Only the searcher waits, as nothing signals that a hold has ended.
				this.pool.wakeSurplus();
				park(this.poller.recheckNanos());
			}
			else {
				return;
			}
		}
	}

	private void passOnSearch() {
		this.signal.stepDown(this);
		if (this.gate.mayMakeRoomSoon()) {
			this.signal.unparkSearcher();
		}
		this.signal.signalIfWork();
	}

	private void goIdle(boolean compensated) {
		this.idleSince = System.nanoTime();
		this.compensation = null;
		if (this.retires) {
			this.pool.remove(this);
		}
		else {
			this.pool.addIdle(this);
		}
		if (compensated) {
			this.signal.releasePermit();
		}
		this.poller.releaseKey();
		this.poller.releasePermit();
		this.signal.stepDown(this);
		this.signal.signalIfWork();
	}

	private void park(long nanos) {
		Thread.interrupted();
		LockSupport.parkNanos(this, nanos);
	}

	/**
	 * Wakes a worker that was taken off the idle list.
	 * @param compensation what it is to run on a forced permit, or null to search
	 */
	void wake(@Nullable Compensation compensation) {
		this.compensation = compensation;
		this.woken = true;
		unpark();
	}

	@Override
	public void unpark() {
		// A stray unpark is harmless to a task, as park may always return early.
		if (this.thread != Thread.currentThread()) {
			LockSupport.unpark(this.thread);
		}
	}

	long idleNanos() {
		return System.nanoTime() - this.idleSince;
	}

	@Nullable Compensation compensation() {
		return this.compensation;
	}

	@Override
	public int polls() {
		return this.poller.polls();
	}

	@Override
	public long maxNanosPerPoll() {
		return WatchdogTimer.SLOW_NANOS;
	}

	/**
	 * A queued child that runs out of order, because its parent waits for it.
	 *
	 * @param child the entry to run
	 * @param forced whether it runs even if the gate would hold it
	 */
	record Compensation(Entry<?> child, boolean forced) {
	}

	/** What a worker needs of its pool. None of these needs memory. */
	interface Pool {

		long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(30);

		/** Returns how many workers there are, idle ones included. */
		int size();

		void addIdle(Worker worker);

		/** Removes a worker that is not idle, and whose thread is about to end. */
		void remove(Worker worker);

		/** Removes an idle worker if it is no longer needed; true if it was removed. */
		boolean retireIfSurplus(Worker worker);

		/** Unparks the worker that has been idle longest, if it is due to retire. */
		void wakeSurplus();

	}

}
