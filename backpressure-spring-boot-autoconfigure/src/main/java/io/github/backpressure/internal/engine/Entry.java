package io.github.backpressure.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

import io.github.backpressure.Outcome;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.OutOfMemory;
import org.jspecify.annotations.Nullable;

/**
 * One submission and its future, in a single object, so that queued work costs no more
 * memory than in a plain pool. Whoever completes or cancels the future calls the work
 * off.
 *
 * @param <T> the type of the result
 */
@SuppressWarnings("UnnecessaryLambda") // Made ahead, for use on a full heap.
public abstract class Entry<T extends @Nullable Object> extends CompletableFuture<T> {

	/*
	 * The state is null while the entry waits, the thread while it runs, and an Outcome
	 * or a Discard once it is settled. Every transition is a compare-and-set, so the
	 * first terminal one wins, and the winner alone has the future ended. Only a
	 * ChannelEntry goes back from running to waiting.
	 *
	 * The slot is released exactly once: by the winner if the entry was waiting, else by
	 * the thread that ran it. That thread waits out INTERRUPTING, so that an interrupt
	 * meant for this entry cannot reach its next one.
	 */

	/** The value of {@link #submittedAt} for an entry that is not in the timed sample. */
	static final long UNTIMED = Long.MIN_VALUE;

	private static final Object INTERRUPTING = new Object();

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
	protected abstract Runnable handBack();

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
		return this.state == Thread.currentThread();
	}

	/** Returns whether the entry has its outcome, announced or not. */
	public final boolean isSettled() {
		Object state = this.state;
		return state != null && !(state instanceof Thread);
	}

	protected final boolean hasTimedOut() {
		return this.state == Discard.TIMED_OUT;
	}

	/** Claims the entry for the current thread, which must then call {@link #run}. */
	final boolean start() {
		if (isDone()) {
			// completeAsync and the obtrude methods end a future without settling it.
			callOff(null, new Cancelled(), false);
		}
		return STATE.compareAndSet(this, null, Thread.currentThread());
	}

	/** Runs a started entry, has the runner account for it, then ends the future. */
	void run(Runner runner) {
		T value = null;
		Throwable failure = null;
		try {
			// An undiscardable task always runs, as nobody would learn of a skip.
			if (isRunningHere() || !isDiscardable()) {
				value = call();
			}
		}
		catch (Throwable ex) {
			failure = ex;
		}
		Outcome outcome = (failure != null) ? Outcome.FAILED : Outcome.COMPLETED;
		if (stopRunning(outcome, runner)) {
			announce(value, failure);
		}
	}

	/**
	 * Ends this thread's run, and has the runner account for it.
	 * @param outcome the outcome, or null to wait for another run
	 * @return false if another thread has settled the entry meanwhile
	 */
	final boolean stopRunning(@Nullable Outcome outcome, Runner runner) {
		boolean stopped = STATE.compareAndSet(this, Thread.currentThread(), outcome);
		runner.afterRun(this, stopped ? outcome : awaitOutcome());
		return stopped;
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

	/** Settles and interrupts a running entry. The caller must announce the discard. */
	final boolean interrupt(Discard discard) {
		return settleRunning(discard, true);
	}

	private boolean settleRunning(Object ending, boolean interrupt) {
		if (!(this.state instanceof Thread thread) || !STATE.compareAndSet(this, thread, INTERRUPTING)) {
			return false;
		}
		try {
			if (interrupt) {
				thread.interrupt();
			}
		}
		finally {
			this.state = ending;
		}
		return true;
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
		else if (!settleRunning(Outcome.CANCELLED, interrupt)) {
			return false;
		}
		announce(value, failure);
		return true;
	}

	@Override
	public final boolean cancel(boolean mayInterruptIfRunning) {
		if (callOff(null, new Cancelled(), mayInterruptIfRunning)) {
			return true;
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
