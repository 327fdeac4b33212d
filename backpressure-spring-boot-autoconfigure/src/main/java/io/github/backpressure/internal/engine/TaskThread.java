package io.github.backpressure.internal.engine;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import org.jspecify.annotations.Nullable;

/**
 * A thread that runs entries, and the means to stop it. Several entries share it in a
 * receiver's batch, or when one runs inside another.
 */
final class TaskThread extends StoppableTask {

	/*
	 * The monitor decides the race between a stop and a commit: a call begins, and an
	 * entry is stopped, only under it. A stop that finds a commit is deferred. It lapses
	 * if the entry returns first, and takes effect if the commit fails, the task begins
	 * new work, or its grace runs out. Nothing blocks under the monitor.
	 *
	 * An entry that returns undisturbed takes no lock. It changes its state and then
	 * reads `deferred`, while a stop writes `deferred` and then reads the state, so one
	 * of the two removes a stop that has lapsed.
	 */

	/** A driver ignores a cancellation that comes before it has sent the statement. */
	private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

	/** Leaves a task time to clean up, and still ends a RetryTemplate's 1 s back-off. */
	private static final long INTERRUPT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

	private final Thread thread = Thread.currentThread();

	private final List<Stop> deferred = new CopyOnWriteArrayList<>();

	/** The entries that run here. Confined to the thread, as is the next field. */
	private int entries;

	private boolean worker;

	/** Written only by the thread. Null unless it is running or has succeeded. */
	private volatile @Nullable PendingCall call;

	/** The stopped entries that have yet to return. Written under the monitor. */
	private volatile int stopped;

	@GuardedBy("this")
	private long interruptedAt;

	@GuardedBy("this")
	private boolean ticking;

	/** Returns that of the calling thread, which must then {@link #enter} it. */
	static TaskThread here() {
		if (CURRENT.get() instanceof TaskThread known) {
			return known;
		}
		TaskThread created = new TaskThread();
		CURRENT.set(created);
		return created;
	}

	/** As {@link #here()}, kept between entries until {@link #unbind()}. */
	static TaskThread bind() {
		TaskThread here = here();
		here.worker = true;
		return here;
	}

	static void unbind() {
		CURRENT.remove();
	}

	String name() {
		return this.thread.getName();
	}

	boolean isCurrent() {
		return this.thread == Thread.currentThread();
	}

	void enter() {
		this.entries++;
	}

	/** Comes after the entry's state has changed. No interrupt for it follows. */
	void leave(Occupant entry, boolean wasStopped) {
		if (wasStopped) {
			synchronized (this) {
				this.stopped = this.stopped - 1;
			}
		}
		if (!this.deferred.isEmpty()) {
			forget(entry);
		}
		if (--this.entries == 0) {
			if (this.call != null) {
				this.call = null;
			}
			if (!this.worker) {
				unbind();
			}
		}
	}

	/**
	 * Settles and interrupts an entry; false if it has ended, or a commit defers that.
	 */
	synchronized boolean stop(Occupant entry, Discard discard) {
		PendingCall call = this.call;
		Stop earlier = find(entry);
		long now = System.nanoTime();
		boolean defer = call != null && call.defers(discard, (earlier != null) ? earlier.requestedAt() : now);
		if (defer && earlier != null) {
			return false;
		}
		if (defer) {
			this.deferred.add(new Stop(entry, discard, now));
			if (!entry.isRunningOn(this)) {
				forget(entry);
				return false;
			}
		}
		else if (entry.settle(this, discard)) {
			this.stopped = this.stopped + 1;
			interrupt();
		}
		else {
			return false;
		}
		followUp();
		return !defer;
	}

	private @Nullable Stop find(Occupant entry) {
		// Without an iterator, as an abort must work on a full heap.
		for (int i = 0; i < this.deferred.size(); i++) {
			if (this.deferred.get(i).entry() == entry) {
				return this.deferred.get(i);
			}
		}
		return null;
	}

	private synchronized void forget(Occupant entry) {
		this.deferred.remove(find(entry));
	}

	@GuardedBy("this")
	private void interrupt() {
		this.interruptedAt = System.nanoTime();
		this.thread.interrupt();
	}

	@GuardedBy("this")
	private void followUp() {
		try {
			if (!this.ticking) {
				SharedScheduler.schedule(this::tick, TICK_NANOS);
				this.ticking = true;
			}
			PendingCall call = this.call;
			if (call != null) {
				call.cancel();
			}
		}
		catch (OutOfMemoryError ex) {
			// The entry is settled, so its future must end in any case.
		}
	}

	private void tick() {
		try {
			PendingCall call = this.call;
			if (call != null && this.deferred.stream().allMatch((stop) -> stop.discard() == Discard.TIMED_OUT)) {
				call.discountPause();
			}
			retryDeferred();
		}
		finally {
			repeat();
		}
	}

	private synchronized void repeat() {
		this.ticking = false;
		if (this.stopped > 0 && System.nanoTime() - this.interruptedAt >= INTERRUPT_NANOS) {
			interrupt();
		}
		if (isStopping()) {
			followUp();
		}
	}

	private void retryDeferred() {
		this.deferred.forEach((stop) -> stop.entry().stopAgain(stop.discard()));
	}

	private boolean isStopping() {
		return this.stopped > 0 || !this.deferred.isEmpty();
	}

	@Override
	protected boolean isRunning() {
		return this.entries > 0;
	}

	@Override
	public boolean isStopped() {
		return this.stopped > 0;
	}

	@Override
	public boolean mayGoOn() {
		if (!isStopping()) {
			return true;
		}
		this.call = null;
		retryDeferred();
		if (isStopped()) {
			this.thread.interrupt();
		}
		return !isStopped();
	}

	@Override
	public boolean begin(Call call) {
		PendingCall pending = new PendingCall(call);
		synchronized (this) {
			if (!isStopping()) {
				this.call = pending;
				return true;
			}
		}
		mayGoOn();
		return false;
	}

	@Override
	public void end(boolean succeeded) {
		PendingCall call = this.call;
		if (call != null) {
			call.end();
		}
		if (!succeeded) {
			this.call = null;
			mayGoOn();
		}
	}

	/** An entry, as the thread that runs it sees it. */
	interface Occupant {

		boolean isRunningOn(TaskThread thread);

		/** Gives the entry its ending, if it still runs on that thread. */
		boolean settle(TaskThread thread, Object ending);

		/** Repeats a stop that was deferred, and has the future ended if it succeeds. */
		void stopAgain(Discard discard);

	}

	private record Stop(Occupant entry, Discard discard, long requestedAt) {
	}

}
