package io.github.backpressure.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jspecify.annotations.Nullable;

/**
 * One submission and its future, in a single object, so that queued work costs no more
 * memory than in a plain pool. Whoever completes or cancels the future calls the work
 * off.
 *
 * @param <T> the type of the result
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
public abstract class Entry<T extends @Nullable Object> extends CompletableFuture<T> implements TaskThread.Occupant {

	/*
	 * The state is null while the entry waits, a TaskThread while it runs, and an Outcome
	 * or a Discard once it is settled. Every transition is a compare-and-set, so the
	 * first terminal one wins, and the winner alone has the future ended. Only a
	 * ChannelEntry goes back from running to waiting.
	 *
	 * The slot is released exactly once: by the winner if the entry was waiting, else by
	 * the thread that ran it. An entry that was stopped while it ran holds a Discard.
	 */

	/** The value of {@link #submittedAt} for an entry that is not in the timed sample. */
	static final long UNTIMED = Long.MIN_VALUE;

	/** The grace after a commit, and as long again for the commit's answer. */
	private static final long MAX_CANCEL_NANOS = 2 * PendingCall.GRACE_NANOS;

	private static final long CANCEL_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

	private static final int YIELDS_BEFORE_HELPING = 100;

	private static final BiConsumer<Entry<Object>, Object> END_WITH_VALUE = (entry, value) -> entry
		.end(entry.awaitOutcome(), value, null);

	private static final BiConsumer<Entry<?>, Throwable> END_WITH_FAILURE = (entry, failure) -> entry
		.end(entry.awaitOutcome(), null, failure);

	private static final VarHandle STATE;

	static {
		try {
			STATE = MethodHandles.lookup().findVarHandle(Entry.class, "state", Object.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	final Host host;

	final TaskProfile profile;

	private volatile @Nullable Object state;

	/** In nanoseconds on the queue's clock. Written before the entry is published. */
	long submittedAt = UNTIMED;

	/** The task that submitted this one. Written before the entry is published. */
	@Nullable Parent parent;

	protected Entry(Host host, TaskProfile profile) {
		this.host = host;
		this.profile = profile;
	}

	/** Does the work. */
	protected abstract @Nullable T call() throws Exception;

	/** Returns the work for the caller of {@code shutdownNow}, who takes it over. */
	protected abstract @Nullable Runnable handBack();

	/**
	 * Tells the submitter how the work ended. Called under no lock, and a second time
	 * only after an {@code OutOfMemoryError}.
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

	/** Returns whether the submitter would learn of this entry's drop or expiry. */
	protected boolean isDiscardable() {
		return true;
	}

	/** Returns whether a {@code cancel} shutdown may call this entry off. */
	protected boolean isCancellable() {
		return isDiscardable();
	}

	/** Returns whether there is anyone to tell of a discard. */
	boolean isObserved() {
		return true;
	}

	/** Returns the object through which a submitter waits for this entry. */
	@SuppressWarnings("FutureReturnValueIgnored")
	Object handle() {
		return this;
	}

	/** Lets go of what only a living entry needs. */
	void onSettled() {
		this.parent = null;
	}

	/** Returns whether the entry is neither running nor settled. */
	public final boolean isWaiting() {
		return this.state == null;
	}

	final boolean isRunningHere() {
		return this.state instanceof TaskThread thread && thread.isCurrent();
	}

	@Override
	public final boolean isRunningOn(TaskThread thread) {
		return this.state == thread;
	}

	/** Returns whether the entry has its outcome, announced or not. */
	public final boolean isSettled() {
		Object state = this.state;
		return state != null && !(state instanceof TaskThread);
	}

	/** Returns whether the queue has ended the entry, be it waiting or running. */
	final boolean isDiscarded() {
		return this.state instanceof Discard;
	}

	protected final boolean hasTimedOut() {
		return this.state == Discard.TIMED_OUT;
	}

	/** Claims the entry for the current thread, which must then call {@link #run}. */
	final boolean start() {
		return start(TaskThread.here());
	}

	final boolean start(TaskThread thread) {
		if (isDone()) {
			// completeAsync and the obtrude methods end a future without settling it.
			callOff(null, new Cancelled(), false);
		}
		thread.enter();
		boolean started = STATE.compareAndSet(this, null, thread);
		if (!started) {
			thread.leave(this, false);
		}
		return started;
	}

	/** Returns the thread of a started entry, to that thread. */
	final TaskThread thread() {
		return (this.state instanceof TaskThread thread) ? thread : TaskThread.here();
	}

	/** Runs a started entry, has the runner account for it, then ends the future. */
	void run(Runner runner) {
		T value = null;
		Throwable failure = null;
		TaskThread thread = thread();
		// Under caller-runs one task runs inside another.
		Throwable outerFailure = thread.failure();
		thread.setFailure(null);
		try {
			// An undiscardable task always runs, as nobody would learn of a skip.
			if (isRunningHere() || !isDiscardable()) {
				value = call();
			}
		}
		catch (Throwable ex) {
			failure = ex;
		}
		Throwable thrown = (failure != null) ? failure : thread.failure();
		thread.setFailure(outerFailure);
		if (stopRunning((thrown != null) ? Outcome.FAILED : Outcome.COMPLETED, runner)) {
			noteFailure(thrown);
			announce(value, failure);
		}
	}

	/** Has the type of a failure counted, once the entry has ended with it. */
	protected final void noteFailure(@Nullable Throwable failure) {
		if (failure != null) {
			this.host.onFailed(this, failure);
		}
	}

	/**
	 * Ends this thread's run, and has the runner account for it.
	 * @param outcome the outcome, or null to wait for another run
	 * @return false if another thread has settled the entry meanwhile
	 */
	final boolean stopRunning(@Nullable Outcome outcome, Runner runner) {
		TaskThread thread = thread();
		boolean returned = STATE.compareAndSet(this, thread, outcome);
		thread.leave(this, !returned && this.state instanceof Discard);
		runner.afterRun(this, returned ? outcome : awaitOutcome());
		return returned;
	}

	private Outcome awaitOutcome() {
		while (true) {
			Object state = this.state;
			if (state instanceof Outcome outcome) {
				return outcome;
			}
			if (state instanceof Discard discard) {
				return discard.outcome;
			}
			Thread.yield();
		}
	}

	/** Settles a waiting entry. The caller must release its slot and announce it. */
	final boolean claim(Outcome outcome) {
		return STATE.compareAndSet(this, null, outcome);
	}

	/** As {@link #claim(Outcome)}; the caller must {@link #announceDiscard()}. */
	final boolean claim(Discard discard) {
		return STATE.compareAndSet(this, null, discard);
	}

	/**
	 * Stops a running entry. The caller must announce the discard.
	 * @return false if it does not run, or a commit defers the stop
	 */
	final boolean interrupt(Discard discard) {
		return this.state instanceof TaskThread thread && thread.stop(this, discard);
	}

	@Override
	public final void stopAgain(Discard discard) {
		this.host.stop(this, discard);
	}

	@Override
	public final boolean settle(TaskThread thread, Object ending) {
		return STATE.compareAndSet(this, thread, ending);
	}

	/** Ends the future of a settled entry. */
	@SuppressWarnings("unchecked") // The entry gets only its own value.
	final void announce(@Nullable T value, @Nullable Throwable failure) {
		onSettled();
		if (failure != null) {
			this.host.outOfMemory().retry(END_WITH_FAILURE, this, failure);
		}
		else {
			this.host.outOfMemory().retry(END_WITH_VALUE, (Entry<Object>) this, value);
		}
	}

	final void announceDiscard() {
		announce(null, explainDiscard());
	}

	/** Returns the failure with which the future of a discarded entry ends. */
	@Nullable Throwable explainDiscard() {
		try {
			if (hasTimedOut()) {
				return this.host.timeoutOf(this);
			}
			return (this.state instanceof Discard discard && discard.reason != null)
					? this.host.exceptionFor(discard.reason) : new Cancelled();
		}
		catch (Throwable ex) {
			// The future must end, even with the wrong exception.
			return ex;
		}
	}

	private boolean callOff(@Nullable T value, @Nullable Throwable failure, boolean interrupt) {
		if (claim(Outcome.CANCELLED)) {
			this.host.onWithdrawn(this, Outcome.CANCELLED);
		}
		else if (!(interrupt ? interrupt(Discard.CANCELLED)
				: this.state instanceof TaskThread thread && settle(thread, Outcome.CANCELLED))) {
			return false;
		}
		announce(value, failure);
		return true;
	}

	@Override
	public final boolean cancel(boolean mayInterruptIfRunning) {
		Cancelled cancelled = new Cancelled();
		for (long start = System.nanoTime(); !isSettled();) {
			if (callOff(null, cancelled, mayInterruptIfRunning)) {
				return true;
			}
			if (!isSettled()) {
				// A commit is under way, and its answer decides the outcome.
				if (System.nanoTime() - start >= MAX_CANCEL_NANOS) {
					return false;
				}
				LockSupport.parkNanos(this, CANCEL_POLL_NANOS);
			}
		}
		// Future.cancel promises isDone() on return, and the winner is about to end it.
		Outcome winner = awaitOutcome();
		boolean ran = winner == Outcome.COMPLETED || winner == Outcome.FAILED;
		for (int yields = 0; !isDone() && (ran || yields < YIELDS_BEFORE_HELPING); yields++) {
			Thread.yield();
		}
		if (!isDone()) {
			// Discards are announced in order, perhaps by this very thread.
			super.completeExceptionally(explainDiscard());
		}
		return isCancelled();
	}

	@Override
	public final boolean complete(T value) {
		return callOff(value, null, false);
	}

	@Override
	public final boolean completeExceptionally(Throwable failure) {
		return callOff(null, Objects.requireNonNull(failure), false);
	}

	/** What an entry needs of its queue. */
	public interface Host {

		/** Releases the slot of an entry that was settled while it waited. */
		void onWithdrawn(Entry<?> entry, Outcome outcome);

		/** Counts the type of what an entry has failed with. */
		void onFailed(Entry<?> entry, Throwable failure);

		/** Stops an entry if it still runs, and has its future ended. */
		void stop(Entry<?> entry, Discard discard);

		/** Returns the exception that stands for a refusal or a discard. */
		RejectedExecutionException exceptionFor(RefusalReason reason);

		/** Returns the failure of an entry that has run too long. */
		TimeoutException timeoutOf(Entry<?> entry);

		/** Returns the queue's retries on a full heap. */
		OutOfMemory outOfMemory();

	}

	/** The thread's side of a run. */
	@FunctionalInterface
	interface Runner {

		/**
		 * Counts the outcome and releases what the run held. An entry without an outcome
		 * waits again, and keeps its slot. Must not throw.
		 */
		void afterRun(Entry<?> entry, @Nullable Outcome outcome);

	}

	/** The task that submitted an entry, which the entry only carries to its worker. */
	interface Parent {

	}

	/** Has no stack trace, which would cost more than the rest of a cancellation. */
	private static final class Cancelled extends CancellationException {

		private static final long serialVersionUID = 1L;

		@Override
		public synchronized Throwable fillInStackTrace() {
			return this;
		}

	}

}
