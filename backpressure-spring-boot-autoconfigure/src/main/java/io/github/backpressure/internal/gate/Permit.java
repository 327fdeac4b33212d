package io.github.backpressure.internal.gate;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TrackedTask;
import io.github.backpressure.internal.checkpoint.ConnectionPool;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.RemoteCall;
import io.github.backpressure.internal.checkpoint.Wait;
import io.github.backpressure.internal.gate.Usage.Measure;
import org.jspecify.annotations.Nullable;

/**
 * One task's permission to run, which each of its checkpoints renews. The thread is
 * parked while the task is paused. Its mutable fields are confined to the task's thread.
 */
public final class Permit extends GatedTask {

	final MeteredTask task;

	final TrackedTask view;

	private final Budget budget;

	private final List<Runnable> pauseListeners = new CopyOnWriteArrayList<>();

	/** The task that the thread was running before, as a consumer of another queue. */
	private @Nullable GatedTask outer;

	/** One of its guarded calls has thrown. */
	private boolean hasFailed;

	boolean mayMakeRoomSoon;

	/** The monitored resources on which it counts. */
	List<String> monitored = List.of();

	Permit(Budget budget, MeteredTask task) {
		this.budget = budget;
		this.task = task;
		this.view = new TaskView(task);
	}

	/** Returns what was known of the task when it was submitted. */
	public TaskProfile profile() {
		return this.task.profile;
	}

	@Override
	public boolean isInWait() {
		return this.task.state == TaskState.GUARDED && this.task.wait != Wait.REMOTE;
	}

	@Override
	public boolean isPaused() {
		return this.task.isPaused();
	}

	@Override
	public boolean awaitsReply() {
		return this.task.state == TaskState.GUARDED && this.task.wait == Wait.REPLY;
	}

	@Override
	public Runnable onPause(Runnable listener) {
		this.pauseListeners.add(listener);
		return () -> this.pauseListeners.remove(listener);
	}

	/** Returns the nanoseconds for which the task has been paused so far. */
	public long pausedNanos() {
		synchronized (this.task) {
			return this.task.cost.pausedNanos + (isPaused() ? now() - this.task.since : 0);
		}
	}

	/** Returns an upper bound on the bytes that a finished task has left behind. */
	public double leftBytes() {
		return this.task.heap.mostHeld();
	}

	/** Returns whether the task will likely block at once, and so free a core. */
	public boolean mayMakeRoomSoon() {
		return this.mayMakeRoomSoon;
	}

	/** Makes this the calling thread's task, unless its thread is a simulated one. */
	void bindToThread() {
		if (this.task.thread.equals(Thread.currentThread())) {
			this.outer = current();
			setCurrent(this);
		}
	}

	void unbindFromThread() {
		if (equals(current())) {
			setCurrent(outer());
		}
	}

	/** Returns the nearest task that the thread was running before, and still is. */
	private @Nullable GatedTask outer() {
		return (this.outer instanceof Permit ended && !ended.task.isUnderway()) ? ended.outer() : this.outer;
	}

	@Override
	public void pass() {
		arrive(true);
		awaitResumption();
	}

	@Override
	public void beginWait(Wait wait) {
		MeteredTask task = this.task;
		long now = now();
		task.inGate = true;
		this.budget.beginStep(task, wait.allocates(), now);
		synchronized (task) {
			if (task.isUnderway() && !task.isPaused()) {
				if (wait != Wait.STREAM) {
					task.heap.beginStage();
				}
				task.cost.noteWait(task.heap.allocated());
				task.wait = wait;
				task.move(TaskState.GUARDED, now);
			}
		}
		// The next piece of a stream is usually there, so its reader keeps its turn.
		if (wait != Wait.STREAM && task.queue.usage.get(Measure.AWAITS_TURN) > 0) {
			this.budget.resumeAll();
			this.budget.meter.skipBytes(task);
		}
		task.inGate = false;
	}

	@Override
	public void endWait() {
		pass();
	}

	@Override
	public void abortWait() {
		// A first failure usually ends the task, which frees heap sooner than a pause.
		arrive(this.hasFailed);
		this.hasFailed = true;
		try {
			awaitResumption();
		}
		catch (CancellationException ex) {
			// The call's own failure is what the caller gets, and the interrupt stays.
		}
	}

	/**
	 * Takes the task to a checkpoint, where it may be paused, and returns at once. That
	 * ends its guarded wait, if it is in one.
	 */
	public void arrive(boolean mayPause) {
		this.task.inGate = true;
		this.budget.checkpoint(this.task, mayPause);
		this.task.inGate = isPaused();
	}

	/** Resumes the tasks that may go on, and returns how soon a paused one asks again. */
	public long poll() {
		long nanos = this.budget.poll(this.task);
		this.task.inGate = isPaused();
		return nanos;
	}

	@Override
	public RemoteCall beginRemoteCall() {
		return new RemoteCheckpoints(this.budget, this.task);
	}

	@Override
	public void beforeCall() {
		if (isBeyondBaseline()) {
			// The open responses of so many tasks may hold all of a client's connections.
			this.pauseListeners.forEach(Runnable::run);
		}
		var call = this.task.call;
		if (call != null && call.isRefused()) {
			pause(Rule.WINDOW, null);
			awaitResumption();
		}
	}

	@Override
	public boolean isBeyondBaseline() {
		return this.task.queue.running.get() > this.task.queue.baseline();
	}

	@Override
	public void onAnswer(boolean refused) {
		var call = this.task.call;
		if (call != null && refused) {
			this.task.kind.limit.onRefusal(call);
		}
	}

	@Override
	public Runnable acquire(ConnectionPool pool) {
		Runnable release = request(pool);
		awaitResumption();
		return release;
	}

	/**
	 * Gives the task a connection, or pauses it for one, and returns at once. A holder
	 * never waits, as the other holders may be waiting for its locks.
	 */
	Runnable request(ConnectionPool pool) {
		MeteredTask task = this.task;
		ConnectionLimit last = task.kind.pool;
		ConnectionLimit limit = (last != null && last.isFor(pool)) ? last : this.budget.limitOf(pool);
		task.kind.pool = limit;
		limit.refresh();
		task.callSite = 0;
		long now = now();
		boolean passes = task.connections.contains(limit) || task.isExempt(now);
		if (task.isUnderway() && !((passes || limit.waiting.get() == 0) && task.tryConnect(limit, passes, now))) {
			pause(Rule.CONNECTIONS, limit);
		}
		AtomicBoolean held = new AtomicBoolean(true);
		return () -> {
			if (held.getAndSet(false)) {
				task.disconnect(limit, now());
				if (limit.waiting.get() > 0) {
					this.budget.resumeAll();
				}
			}
		};
	}

	@Override
	public void limitPauses(Duration timeout) {
		// The other half is left for the work itself.
		long deadline = now() + timeout.toNanos() / 2;
		Long before = this.task.deadline;
		this.task.deadline = (before != null && before - deadline < 0) ? before : Long.valueOf(deadline);
	}

	private void pause(String rule, @Nullable ConnectionLimit pool) {
		this.task.inGate = true;
		this.budget.beginStep(this.task, false, now());
		this.budget.pause(this.task, rule, pool);
	}

	private void awaitResumption() {
		try {
			if (isPaused()) {
				this.pauseListeners.forEach(Runnable::run);
				park();
				this.budget.meter.skipBytes(this.task);
			}
		}
		catch (OutOfMemoryError ex) {
			this.budget.withdraw(this.task);
			throw ex;
		}
		finally {
			this.task.inGate = false;
		}
	}

	private void park() {
		ConnectionLimit pool = this.task.wanted;
		for (long nanos = this.budget.pollNanos(this.task); isPaused();) {
			this.task.parkedAt = now();
			LockSupport.parkNanos(this, nanos);
			this.task.parkedAt = null;
			if (Thread.currentThread().isInterrupted() && this.budget.withdraw(this.task)) {
				throw new CancellationException(
						"A task of queue '" + this.task.queue.name + "' was interrupted at a checkpoint");
			}
			if (pool != null && this.task.callSite == 0
					&& (isPaused() || pool.held.get() > pool.share(this.task.queue.thresholds.connections()))) {
				this.task.callSite = Arrays.hashCode(new Throwable().getStackTrace());
			}
			if (pool != null) {
				pool.refresh();
			}
			nanos = isPaused() ? this.budget.poll(this.task) : 0;
		}
	}

	private long now() {
		return this.budget.machine.nanoTime();
	}

}
