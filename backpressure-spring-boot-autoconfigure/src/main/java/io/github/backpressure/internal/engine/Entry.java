package io.github.backpressure.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * One submission, and its future: a single object, so that queued work costs no more
 * memory than in a plain pool. Whoever completes or cancels the future calls the work
 * off.
 *
 * @param <T> the type of the result
 */
public abstract class Entry<T extends @Nullable Object> extends CompletableFuture<T> {

	/*
	 * The state is null while the entry waits, the thread while it runs, and the outcome
	 * once it is settled. Every transition is a compare-and-set, so the first terminal
	 * one wins, and the winner alone ends the future. Only a parcel goes back from
	 * running to waiting.
	 *
	 * The slot goes back exactly once: from the winner if the entry was waiting, else
	 * from the thread that ran it, when it leaves. That thread waits out INTERRUPTING, so
	 * that an interrupt meant for this entry cannot reach its next one.
	 */

	/** The value of {@link #submittedAt} for an entry that is not in the timed sample. */
	static final long UNTIMED = Long.MIN_VALUE;

	private static final Object INTERRUPTING = new Object();

	private static final int PATIENT_SPINS = 100;

	private static final VarHandle STATE;

	static {
		try {
			STATE = MethodHandles.lookup().findVarHandle(Entry.class, "state", Object.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	final Dispatcher dispatcher;

	private final TaskProfile profile;

	private volatile @Nullable Object state;

	/** Written before the entry is published, as is {@link #parent}. */
	long submittedAt = UNTIMED;

	@Nullable ChildTasks parent;

	protected Entry(Dispatcher dispatcher, TaskProfile profile) {
		this.dispatcher = dispatcher;
		this.profile = profile;
	}

	/** Does the work. */
	protected abstract @Nullable T call() throws Exception;

	/** Returns the work as {@code shutdownNow} hands it back. */
	protected abstract Runnable unstartedTask();

	/**
	 * Tells the owner how the work ended. Called once, under no lock.
	 * @param outcome the outcome
	 * @param value the result, if there is no failure
	 * @param failure what the work threw, or why it was discarded
	 */
	protected void end(Outcome outcome, @Nullable T value, @Nullable Throwable failure) {
		if (failure != null) {
			super.completeExceptionally(failure);
		}
		else {
			super.complete(value);
		}
	}

	/** Returns whether someone learns of it if this entry is dropped or expires. */
	boolean isDiscardable() {
		return true;
	}

	/** Returns whether a {@code cancel} shutdown may call this entry off. */
	boolean isCancellable() {
		return true;
	}

	TaskProfile profile() {
		return this.profile;
	}

	/** Returns whether a discard is announced with an exception that gives its reason. */
	boolean isToldWhy() {
		return true;
	}

	/** Lets go of what only a living entry needs. */
	void onSettled() {
		this.parent = null;
	}

	final boolean isWaiting() {
		return this.state == null;
	}

	final boolean isRunningHere() {
		return this.state == Thread.currentThread();
	}

	final boolean hasOutcome() {
		Object state = this.state;
		return state == INTERRUPTING || state instanceof Outcome;
	}

	/** Ends this thread's run in an outcome, or in waiting; false if it was overruled. */
	final boolean stopRunning(@Nullable Outcome outcome) {
		return STATE.compareAndSet(this, Thread.currentThread(), outcome);
	}

	/** Claims the entry for the current thread, which must then call {@link #run}. */
	final boolean start() {
		if (isDone()) {
			// completeAsync and the obtrude methods end a future behind our back.
			settle(Outcome.CANCELLED, null, new Cancelled(), false);
		}
		return STATE.compareAndSet(this, null, Thread.currentThread());
	}

	/** Runs a started entry, has the runner account for it, then ends the future. */
	void run(Runner runner) {
		T value = null;
		Throwable failure = null;
		try {
			// Nobody could tell that a plain task was skipped, so it runs, interrupted.
			if (isRunningHere() || !isDiscardable()) {
				value = call();
			}
		}
		catch (Throwable ex) {
			failure = ex;
		}
		Outcome outcome = (failure != null) ? Outcome.FAILED : Outcome.COMPLETED;
		if (stopRunning(outcome)) {
			runner.leave(this, outcome);
			announce(outcome, value, failure);
		}
		else {
			runner.leave(this, awaitOutcome());
		}
	}

	final Outcome awaitOutcome() {
		while (true) {
			if (this.state instanceof Outcome outcome) {
				return outcome;
			}
			Thread.yield();
		}
	}

	/** Ends the entry from outside, waiting or running; false if it had already ended. */
	final boolean settle(Outcome outcome, @Nullable T value, @Nullable Throwable failure, boolean interrupt) {
		if (claim(outcome)) {
			this.dispatcher.withdraw(outcome);
		}
		else if (!overrule(outcome, interrupt)) {
			return false;
		}
		announce(outcome, value, failure);
		return true;
	}

	/** Settles a waiting entry. The caller must see to its slot and {@link #announce}. */
	final boolean claim(Outcome outcome) {
		boolean claimed = STATE.compareAndSet(this, null, outcome);
		if (claimed) {
			this.dispatcher.observers.recordUnstarted(this, outcome);
		}
		return claimed;
	}

	/** Settles a running entry. The caller must {@link #announce} it. */
	final boolean overrule(Outcome outcome, boolean interrupt) {
		if (!(this.state instanceof Thread thread) || !STATE.compareAndSet(this, thread, INTERRUPTING)) {
			return false;
		}
		try {
			if (interrupt) {
				thread.interrupt();
			}
		}
		finally {
			this.state = outcome;
		}
		return true;
	}

	final void announce(Outcome outcome, @Nullable T value, @Nullable Throwable failure) {
		onSettled();
		for (int attempt = 0;; attempt++) {
			try {
				end(outcome, value, failure);
				return;
			}
			catch (OutOfMemoryError ex) {
				SharedScheduler.awaitMemory(ex, attempt);
			}
		}
	}

	/**
	 * Announces that the queue has discarded this entry; no reason means a cancellation.
	 */
	final void announceDiscard(Outcome outcome, @Nullable RefusalReason reason) {
		announce(outcome, null, isToldWhy() ? explain(reason) : null);
	}

	private Throwable explain(@Nullable RefusalReason reason) {
		try {
			return (reason != null) ? this.dispatcher.refusals.exception(reason) : new Cancelled();
		}
		catch (Throwable ex) {
			// The future must end, if not with the right words.
			return ex;
		}
	}

	@Override
	public final boolean cancel(boolean mayInterruptIfRunning) {
		if (settle(Outcome.CANCELLED, null, new Cancelled(), mayInterruptIfRunning)) {
			return true;
		}
		// Future.cancel promises isDone() on return, and the winner is about to see to
		// it.
		Outcome winner = awaitOutcome();
		boolean ran = winner == Outcome.COMPLETED || winner == Outcome.FAILED;
		for (int spins = 0; !isDone() && (ran || spins < PATIENT_SPINS); spins++) {
			Thread.yield();
		}
		if (!isDone()) {
			// A discard waits its turn to be announced, perhaps by this very thread.
			super.completeExceptionally(explain(switch (winner) {
				case DROPPED -> RefusalReason.DROPPED;
				case EXPIRED -> RefusalReason.EXPIRED;
				case ABORTED -> RefusalReason.ABORTED;
				default -> null;
			}));
		}
		return isCancelled();
	}

	@Override
	public final boolean complete(T value) {
		return settle(Outcome.CANCELLED, value, null, false);
	}

	@Override
	public final boolean completeExceptionally(Throwable failure) {
		return settle(Outcome.CANCELLED, null, Objects.requireNonNull(failure), false);
	}

	/** The thread's side of a run. */
	@FunctionalInterface
	interface Runner {

		/**
		 * Counts the outcome and gives back what the run held. An entry without an
		 * outcome waits again, and keeps its slot. Must not throw.
		 */
		void leave(Entry<?> entry, @Nullable Outcome outcome);

	}

	/** Has no stack trace, which would cost more than the rest of a cancellation. */
	static final class Cancelled extends CancellationException {

		private static final long serialVersionUID = 1L;

		@Override
		public synchronized Throwable fillInStackTrace() {
			return this;
		}

	}

}
