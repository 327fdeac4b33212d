package io.github.backpressure.internal.engine;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

import org.jspecify.annotations.Nullable;

/** A queue's worker threads: starting them, waking them, and letting them retire. */
final class WorkerPool {

	private static final Logger logger = System.getLogger(WorkerPool.class.getName());

	private final Dispatcher queue;

	private final ThreadFactory threadFactory;

	private final Set<Worker> workers = ConcurrentHashMap.newKeySet();

	/** Last in, first out, so that warm threads work and cold ones retire. */
	private final Deque<Worker> idle = new ConcurrentLinkedDeque<>();

	private final AtomicInteger loans = new AtomicInteger();

	private final AtomicInteger failedStarts = new AtomicInteger();

	final WorkerSignal watch;

	/** Set where the owner's threads do the work, and no worker is ever started. */
	final @Nullable PullConsumers pulls;

	WorkerPool(Dispatcher queue, ThreadFactory threadFactory, int maxConcurrency, boolean pulled) {
		this.pulls = pulled ? new PullConsumers(queue) : null;
		this.queue = queue;
		this.threadFactory = threadFactory;
		this.watch = new WorkerSignal(maxConcurrency, this::summonLookout);
	}

	/** Sees to it that a worker looks at the backlog, if there is a place for one. */
	void call() {
		if (this.pulls != null) {
			this.pulls.wake();
		}
		else {
			this.watch.call();
		}
	}

	void callIfWork() {
		if (this.queue.backlog.hasWork()) {
			call();
		}
	}

	private boolean summonLookout() {
		Worker worker = this.idle.pollFirst();
		Worker lookout = (worker != null) ? worker : hire();
		if (lookout == null) {
			return false;
		}
		this.watch.appoint(lookout);
		lookout.wake(null);
		return true;
	}

	/** Runs an entry out of turn, beyond the places, on a thread of its own. */
	boolean lend(Compensation loan) {
		Worker worker = this.idle.pollFirst();
		Worker borrower = (worker != null) ? worker : hire();
		if (borrower != null) {
			this.loans.incrementAndGet();
			borrower.wake(loan);
		}
		return borrower != null;
	}

	void loanEnded() {
		this.loans.decrementAndGet();
	}

	private @Nullable Worker hire() {
		Worker worker = null;
		try {
			worker = new Worker(this.queue);
			Thread thread = Objects.requireNonNull(this.threadFactory.newThread(worker), "The factory made no thread");
			worker.thread = thread;
			this.workers.add(worker);
			thread.start();
			this.failedStarts.set(0);
			return worker;
		}
		catch (Throwable ex) {
			if (worker != null) {
				this.workers.remove(worker);
			}
			noteFailedStart(ex);
			return null;
		}
	}

	private void noteFailedStart(Throwable failure) {
		boolean first = this.failedStarts.getAndIncrement() == 0;
		if (this.workers.isEmpty()) {
			this.queue.keeper.insistOnWaking(Watchdog.STEADY);
		}
		else {
			this.queue.keeper.wakeWithin(Watchdog.STEADY);
		}
		try {
			if (first) {
				logger.log(Level.WARNING, "Queue '" + this.queue.name() + "' could not start a thread, and will retry",
						failure);
			}
		}
		catch (Throwable ex) {
			// The producer's task has been accepted, so it must not see an error.
		}
	}

	/**
	 * Lists a worker as idle. It must do so before it gives up its place or the watch.
	 */
	void enlist(Worker worker) {
		this.idle.addFirst(worker);
	}

	/** Lets an idle worker go, unless it has just been picked. */
	boolean retire(Worker worker) {
		return this.idle.removeLastOccurrence(worker) && this.workers.remove(worker);
	}

	/** Wakes the worker that has been idle longest, if it is due to retire. */
	void shed() {
		Worker coldest = this.idle.peekLast();
		if (coldest != null && coldest.isSurplus()) {
			coldest.nudge();
		}
	}

	/** Wakes every worker, so that it sees a change of settings or state. */
	void rouse() {
		this.workers.forEach(Worker::nudge);
		if (this.pulls != null) {
			this.pulls.wake();
		}
		callIfWork();
	}

	Set<Worker> workers() {
		return this.workers;
	}

	int busy() {
		return this.watch.busy();
	}

	int running() {
		// Workers are counted one by one, so a place may be seen in two hands.
		return (this.pulls != null) ? this.pulls.running().size() : Math.min(runningEntries().size(), occupied());
	}

	List<Entry<?>> runningEntries() {
		List<Entry<?>> running = new ArrayList<>((this.pulls != null) ? this.pulls.running() : List.of());
		for (Worker worker : this.workers) {
			Entry<?> entry = worker.entry();
			if (entry != null) {
				running.add(entry);
			}
		}
		return running;
	}

	/** Returns whether no worker is on a task, or on the stages that depend on one. */
	boolean isAtRest() {
		return occupied() == 0;
	}

	/** Returns the places and loans in use. */
	int occupied() {
		return busy() + this.loans.get();
	}

	boolean isSprinting() {
		return this.watch.sprint() != null;
	}

	boolean isLookingOut() {
		return this.watch.isKept() && !isSprinting();
	}

	boolean isShortOfThreads() {
		return this.failedStarts.get() > 0;
	}

}
