package io.github.backpressure.internal.engine;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.internal.engine.WorkerSignal.Sprint;
import org.jspecify.annotations.Nullable;

/**
 * Does what workers cannot while they are all occupied: expires late work, lends places,
 * relieves a lookout that has stopped looking, and retries failed thread starts. It ticks
 * only while one of these can be needed.
 */
final class Watchdog {

	/** The longest that a slow task in a sprint, or a waiting parent, delays others. */
	static final long FAST = TimeUnit.MILLISECONDS.toNanos(1);

	static final long STEADY = TimeUnit.MILLISECONDS.toNanos(10);

	static final long SLOW = TimeUnit.MILLISECONDS.toNanos(250);

	private static final long NEVER = Long.MAX_VALUE;

	/** Ticks without any thread after which queued futures are failed. */
	private static final int THREADLESS_TICKS = 200;

	private final Dispatcher queue;

	private final Compensator lender;

	private volatile long period = NEVER;

	/** Guarded by this. */
	private @Nullable Future<?> next;

	/** Confined to the timer's thread, as are the fields below. */
	private @Nullable Object lookout;

	private int lookoutLooks;

	private long lookoutSeenAt;

	private int threadlessTicks;

	Watchdog(Dispatcher queue) {
		this.queue = queue;
		this.lender = new Compensator(queue);
	}

	void watchSprint() {
		wakeWithin(FAST);
	}

	/** Call this after making true whatever the tick is to find. */
	void wakeWithin(long nanos) {
		if (this.period > nanos) {
			try {
				schedule(nanos);
			}
			catch (OutOfMemoryError ex) {
				// The work in hand matters more; the next caller tries again.
			}
		}
	}

	/** As {@link #wakeWithin}, where there may be no next caller. */
	void insistOnWaking(long nanos) {
		for (int attempt = 0; this.period > nanos && attempt < SharedScheduler.MEMORY_ATTEMPTS; attempt++) {
			try {
				schedule(nanos);
				return;
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, attempt);
			}
		}
	}

	private synchronized void schedule(long nanos) {
		if (this.period <= nanos) {
			return;
		}
		Future<?> replaced = this.next;
		this.next = SharedScheduler.schedule(this::tick, nanos);
		this.period = nanos;
		if (replaced != null) {
			replaced.cancel(false);
		}
	}

	private void tick() {
		synchronized (this) {
			this.period = NEVER;
		}
		long needed = STEADY;
		try {
			needed = tend(System.nanoTime());
		}
		finally {
			insistOnWaking(needed);
		}
	}

	private long tend(long now) {
		WorkerPool crew = this.queue.crew;
		relieveSlowLookout(now);
		crew.callIfWork();
		boolean nested = this.lender.tend(now);
		boolean mayBeOutOfSight = this.queue.backlog.isPaused() || this.queue.holdsParcels();
		boolean queued = this.queue.backlog.hasWork() || (mayBeOutOfSight && this.queue.capacity.used() > 0);
		boolean expiring = queued && this.queue.deadline.isSet();
		if (expiring) {
			this.queue.deadline.sweep();
		}
		// Work that is paused or set aside needs no thread yet.
		boolean shortOfThreads = this.queue.backlog.hasWork() && crew.isShortOfThreads();
		this.threadlessTicks = (shortOfThreads && crew.workers().isEmpty()) ? this.threadlessTicks + 1 : 0;
		if (this.threadlessTicks >= THREADLESS_TICKS) {
			this.queue.discards.discardWhile((any) -> true, Outcome.ABORTED, RefusalReason.NO_THREAD);
		}
		boolean announcing = this.queue.discards.tend(now);
		if (nested || crew.isSprinting()) {
			return FAST;
		}
		if (expiring || shortOfThreads) {
			return STEADY;
		}
		return (announcing || (queued && this.queue.gate != null)) ? SLOW : NEVER;
	}

	/** A sprint must keep its pace, and a plain lookout may be stuck in a strategy. */
	private void relieveSlowLookout(long now) {
		WorkerSignal watch = this.queue.crew.watch;
		Object holder = watch.holder();
		Worker worker = (holder instanceof Sprint sprint) ? sprint.worker()
				: (holder instanceof Worker lookout) ? lookout : null;
		int looks = (worker != null) ? worker.looks() : 0;
		if (holder != null && worker != null && holder == this.lookout) {
			long elapsed = now - this.lookoutSeenAt;
			int done = looks - this.lookoutLooks;
			if (holder == worker && done == 0 && elapsed < SLOW) {
				return;
			}
			boolean slow = done == 0 || (holder != worker && done < elapsed / (4 * TaskRunner.TINY_NANOS));
			if (slow) {
				watch.stepDown(holder);
			}
		}
		this.lookout = holder;
		this.lookoutLooks = looks;
		this.lookoutSeenAt = now;
	}

}
