package io.github.backpressure.internal.engine;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

import io.github.backpressure.Outcome;

/** The application's threads that wait for their turn, and then run their own task. */
final class Callers {

	/*
	 * A caller that finds nothing queued asks for its permits at once. Any other joins
	 * the backlog and parks. Only its own thread can take it from there, since the gate
	 * measures the thread that asks. The searching worker wakes it whenever it is the
	 * head and a concurrency permit is free, so a parked caller needs no timer of its
	 * own.
	 */

	private final Function<CallerEntry<?>, TaskPoller> pollers;

	private final Function<TaskPoller, TaskRunner> runners;

	private final Intake intake;

	private final Backlog backlog;

	private final WorkerSignal signal;

	private final WorkerPool pool;

	private final Discards discards;

	private final Deadline deadline;

	Callers(Function<CallerEntry<?>, TaskPoller> pollers, Function<TaskPoller, TaskRunner> runners, Intake intake,
			Backlog backlog, WorkerSignal signal, WorkerPool pool, Discards discards, Deadline deadline) {
		this.pollers = pollers;
		this.runners = runners;
		this.intake = intake;
		this.backlog = backlog;
		this.signal = signal;
		this.pool = pool;
		this.discards = discards;
		this.deadline = deadline;
	}

	/** Returns once an entry that has a slot has run, or has been discarded. */
	void run(CallerEntry<?> entry, String queue) {
		TaskPoller poller = null;
		try {
			poller = this.pollers.apply(entry);
			if (poller.tryStart(entry) || awaitTurn(entry, poller, queue)) {
				runHere(entry, this.runners.apply(poller));
			}
		}
		finally {
			if (poller != null) {
				poller.releaseAll();
			}
			if (entry.isWaiting()) {
				// In practice a full heap, whose error is on its way to the caller.
				this.discards.withdraw(entry, Outcome.REJECTED);
			}
			this.backlog.recheckPassed(entry.profile.kind());
			wakeSearcher();
		}
	}

	private boolean awaitTurn(CallerEntry<?> entry, TaskPoller poller, String queue) {
		this.backlog.callers.add(entry);
		TaskRunner.noteBlockedOn(queue);
		try {
			this.backlog.add(entry);
			this.deadline.watch();
			if (this.backlog.wouldPass(entry)) {
				this.signal.unparkSearcher();
			}
			while (entry.isWaiting()) {
				if (Thread.currentThread().isInterrupted()) {
					refuse(entry, Discard.INTERRUPTED);
				}
				else if (!this.intake.isOpen()) {
					refuse(entry, Discard.CLOSED);
				}
				else if (entry.compensated ? poller.admitBeyondLimit(entry) : poller.poll() != null) {
					wakeSearcher();
					return true;
				}
				else if (entry.isWaiting()) {
					this.signal.signalIfWork();
					LockSupport.park(entry);
				}
			}
			return false;
		}
		finally {
			TaskRunner.noteBlockedOn(null);
			this.backlog.callers.remove(entry);
		}
	}

	private void refuse(CallerEntry<?> entry, Discard discard) {
		if (this.discards.discard(entry, discard)) {
			this.discards.noteDeath();
		}
	}

	private void runHere(CallerEntry<?> entry, TaskRunner runner) {
		try {
			this.pool.callers.add(runner);
			runner.runOnCaller(entry);
		}
		finally {
			this.pool.callers.remove(runner);
		}
	}

	private void wakeSearcher() {
		this.signal.unparkSearcher();
		this.signal.signalIfWork();
	}

	/** Has the waiting callers see that the queue is closed. */
	void wakeAll() {
		this.backlog.callers.forEach(CallerEntry::wake);
	}

}
