package io.github.backpressure.internal.engine;

import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueUsage;
import io.github.backpressure.RefusalFactory;
import io.github.backpressure.TimingListener;
import io.github.backpressure.constraint.Gate;
import io.github.backpressure.constraint.TaskProfile;
import org.jspecify.annotations.Nullable;

/**
 * One queue's engine. A submission takes a slot from the {@link Capacity}, waits in the
 * {@link Backlog}, passes the {@link Gate}, runs on a {@link Worker}, is counted in the
 * {@link Ledger}, frees its slot, and ends its future.
 */
public final class Dispatcher implements ManagedQueue {

	private final String name;

	private final LongSupplier clock;

	final @Nullable EntryOwner owner;

	final @Nullable Gate gate;

	final Ledger ledger = new Ledger();

	final Refusals refusals;

	final Capacity capacity;

	final Backlog backlog;

	final WorkerPool crew;

	final Watchdog keeper;

	final Deadline deadline;

	final Discards discards;

	final Shutdown shutdown;

	final Intake intake;

	final Observers observers;

	final Snapshots snapshots = new Snapshots(this);

	private final ChannelEntries parcels = new ChannelEntries(this);

	private volatile QueueSettings settings;

	private volatile boolean terminated;

	public Dispatcher(String name, QueueSettings settings, @Nullable Gate gate, ThreadFactory threads,
			RefusalFactory refusals, LongSupplier clock, @Nullable EntryOwner owner) {
		this.owner = owner;
		this.name = name;
		this.settings = settings;
		this.gate = gate;
		this.clock = clock;
		this.refusals = new Refusals(name, refusals, this.ledger);
		this.backlog = new Backlog(settings.order());
		this.crew = new WorkerPool(this, threads, settings.maxConcurrency(), owner != null && owner.pulls());
		this.capacity = new Capacity(settings.capacity(), this.ledger::slotsFreed, this::notQueued);
		this.keeper = new Watchdog(this);
		this.deadline = new Deadline(this);
		this.discards = new Discards(this);
		this.shutdown = new Shutdown(this);
		this.observers = new Observers(this);
		this.intake = new Intake(this);
		this.refusals.configure(settings);
		this.deadline.set(settings.deadline());
	}

	/**
	 * Accepts an entry, or deals with it as the overflow policy says.
	 * @throws RejectedExecutionException if it is refused
	 */
	public void submit(Entry<?> entry) {
		this.intake.submit(entry);
	}

	/**
	 * Accepts a task that has no future of ours.
	 * @param task what to run
	 * @param original the task as it was submitted, before any decorator
	 * @throws RejectedExecutionException if it is refused
	 */
	public void execute(Runnable task, Runnable original) {
		boolean profiled = this.gate != null || this.settings.order() == QueueOrder.PRIORITY;
		boolean bare = task == original && !(task instanceof Entry)
				&& !(profiled && TaskProfile.isDeclaredBy(task.getClass()));
		this.intake.submit(bare ? task : new PlainEntry(this, task, original, TaskProfile.of(original)));
	}

	/** Returns what the owner of parcels may do with this queue. */
	public ChannelEntries entries() {
		return this.parcels;
	}

	/** Refuses new work from now on, and lets accepted work finish. Does not wait. */
	public void shutdown() {
		this.shutdown.close(false);
	}

	/**
	 * Refuses new work, gives up accepted work, and returns the tasks that had not run.
	 */
	public List<Runnable> shutdownNow() {
		this.shutdown.begin();
		this.capacity.close(false);
		List<Runnable> unstarted = this.shutdown.abort();
		this.shutdown.close(false);
		return unstarted;
	}

	public boolean isShutdown() {
		return this.capacity.isClosed();
	}

	public boolean isTerminated() {
		// Latched, as a worker that was called earlier may still come and look for work.
		if (!this.terminated && this.capacity.isClosedTo(true) && this.shutdown.isAtRest()) {
			this.terminated = true;
		}
		return this.terminated;
	}

	public boolean awaitTermination(long timeoutNanos) throws InterruptedException {
		long start = System.nanoTime();
		while (!isTerminated()) {
			if (Thread.interrupted()) {
				throw new InterruptedException();
			}
			long elapsed = System.nanoTime() - start;
			if (elapsed >= timeoutNanos) {
				return false;
			}
			// Looks less often the longer it has waited, to spare workers a signal.
			long pause = Math.max(ShutdownCoordinator.POLL, Math.min(elapsed / 100, Watchdog.SLOW));
			LockSupport.parkNanos(this, Math.min(pause, timeoutNanos - elapsed));
		}
		return true;
	}

	@Override
	public String name() {
		return this.name;
	}

	@Override
	public QueueSettings settings() {
		return this.settings;
	}

	@Override
	public void reconfigure(Consumer<QueueSettings.Builder> change) {
		while (true) {
			QueueSettings before = this.settings;
			QueueSettings.Builder builder = before.toBuilder();
			change.accept(builder);
			if (replaceSettings(before, builder.build())) {
				this.crew.rouse();
				this.deadline.watch();
				return;
			}
		}
	}

	@SuppressWarnings("ReferenceEquality") // Asks whether anyone has replaced them.
	private synchronized boolean replaceSettings(QueueSettings before, QueueSettings after) {
		if (this.settings != before) {
			return false;
		}
		if (after.order() != before.order() || after.virtualThreads() != before.virtualThreads()) {
			throw new InvalidSettingException((after.order() != before.order()) ? "order" : "virtual-threads",
					"cannot be changed while queue '" + this.name + "' exists");
		}
		if (this.owner != null) {
			this.owner.check(after);
		}
		if (this.gate != null) {
			this.gate.configure(after);
		}
		this.settings = after;
		this.refusals.configure(after);
		this.deadline.set(after.deadline());
		this.crew.watch.setPlaces(after.maxConcurrency());
		this.capacity.resize(after.capacity());
		return true;
	}

	@Override
	public void pause() {
		if (!this.shutdown.isBegun()) {
			this.backlog.setPaused(true);
			this.capacity.forgetLimit();
		}
		if (this.shutdown.isBegun()) {
			resume();
		}
	}

	@Override
	public void resume() {
		this.backlog.setPaused(false);
		this.crew.rouse();
	}

	@Override
	public void addTimingListener(TimingListener listener) {
		this.ledger.addListener(listener);
	}

	@Override
	public QueueUsage usage() {
		return this.snapshots.usage();
	}

	@Override
	public QueueSnapshot snapshot() {
		return this.snapshots.take();
	}

	/** Work that a thread is being started or woken for is not queued. */
	private int notQueued() {
		if (this.crew.pulls != null) {
			return this.crew.running();
		}
		if (this.backlog.isPaused()) {
			return this.crew.busy();
		}
		QueueSettings settings = this.settings;
		return (this.gate != null) ? Math.max(this.crew.busy(), settings.minConcurrency()) : settings.maxConcurrency();
	}

	boolean holdsParcels() {
		return this.owner != null;
	}

	/** Returns the time by this queue's clock. */
	public long nanoTime() {
		return this.clock.getAsLong();
	}

	/** Counts an outcome and frees its slot. */
	void release(Outcome outcome) {
		this.ledger.count(outcome);
		this.capacity.onFreed();
	}

	/** Releases an entry that ended while it was still in the backlog. */
	void withdraw(Outcome outcome) {
		release(outcome);
		this.backlog.noteDeath(this.capacity.used());
	}

	/** Call this once a parcel waits, since a shutdown's sweep may have missed it. */
	void afterOffer() {
		this.deadline.watch();
		if (this.shutdown.isAborted()) {
			this.shutdown.abort();
		}
		else if (this.shutdown.isCancelled()) {
			this.shutdown.cancelQueued();
		}
	}

	@Override
	public String toString() {
		return "Queue '" + this.name + "'";
	}

}
