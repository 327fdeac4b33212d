package io.github.backpressure.internal.engine;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Outcome;
import io.github.backpressure.internal.gate.Gate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps nested work from deadlocking. A task that provably waits for its own queued child
 * is not running, so the child starts in its stead. It gets another thread, since inline
 * it would inherit its parent's transaction. Any other wait keeps its concurrency permit,
 * and is reported if it stalls the queue.
 */
final class Compensator implements ChildTasks.Target {

	/*
	 * Confined to the one timer thread, which all queues share, so that one queue's
	 * compensator may call another's. Other threads read only the stall.
	 */

	private static final Logger logger = System.getLogger(Compensator.class.getName());

	/** Longer than most calls to a service, during which a queue rightly stands still. */
	private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

	/** Keeps the search for waiting parents to a tenth of the timer thread's time. */
	private static final int REST_FACTOR = 10;

	private final String queue;

	private final WorkerPool pool;

	private final WorkerSignal signal;

	private final Backlog backlog;

	private final Capacity capacity;

	private final Ledger ledger;

	private final RateLimiter rate;

	private final @Nullable Gate gate;

	private long nextSearchAt = System.nanoTime();

	private long tasksEnded;

	private long standingStillSince;

	private volatile @Nullable Stall stall;

	Compensator(String queue, WorkerPool pool, WorkerSignal signal, Backlog backlog, Capacity capacity, Ledger ledger,
			RateLimiter rate, @Nullable Gate gate) {
		this.queue = queue;
		this.pool = pool;
		this.signal = signal;
		this.backlog = backlog;
		this.capacity = capacity;
		this.ledger = ledger;
		this.rate = rate;
		this.gate = gate;
	}

	/** Starts awaited children, and returns the nanoseconds until the next search. */
	long tick(long now) {
		if (this.nextSearchAt - now > 0) {
			return this.nextSearchAt - now;
		}
		boolean nested = false;
		TaskRunner unproved = null;
		for (TaskRunner runner : this.pool.runners()) {
			ChildTasks task = runner.children();
			List<ChildTasks.Child> queued = (task != null)
					? task.unfinished().stream().filter(ChildTasks.Child::mayRunOutOfOrder).toList() : List.of();
			nested |= !queued.isEmpty();
			if (task != null && !queued.isEmpty() && task.isParked() && !isCompensated(task)
					&& !startAwaitedChild(runner, task, queued)
					&& queued.stream().anyMatch((child) -> equals(child.queue()))) {
				unproved = runner;
			}
		}
		noteStall((isHeld() && !this.backlog.isPaused()) ? unproved : null, now);
		if (!nested) {
			return WatchdogTimer.NEVER;
		}
		long restNanos = Math.min(REST_FACTOR * (System.nanoTime() - now), WatchdogTimer.SLOW_NANOS);
		this.nextSearchAt = now + restNanos;
		return Math.max(restNanos, WatchdogTimer.FAST_NANOS);
	}

	private static boolean isCompensated(ChildTasks task) {
		ChildTasks.Child child = task.compensated;
		return child != null && !child.entry().isSettled() && child.queue().isCompensating(child.entry());
	}

	private boolean startAwaitedChild(TaskRunner parent, ChildTasks task, List<ChildTasks.Child> queued) {
		Map<List<Object>, Boolean> mayCompensate = new HashMap<>();
		for (ChildTasks.Child child : queued) {
			List<Object> limit = List.of(child.queue(), child.queue().isAtKeyLimit(child.entry())
					? Objects.requireNonNull(child.entry().profile.key()) : child.queue());
			if (mayCompensate.computeIfAbsent(limit, (any) -> mayCompensate(parent, child)) && task.awaits(child)) {
				task.compensated = child;
				child.queue().compensate(child.entry());
				return true;
			}
		}
		return false;
	}

	/** Another queue's or key's bound gives way only to a deadlock, as in a ring. */
	private boolean mayCompensate(TaskRunner parent, ChildTasks.Child child) {
		boolean atKeyLimit = child.queue().isAtKeyLimit(child.entry());
		if (equals(child.queue()) && (!atKeyLimit || runsKeyOf(parent, child.entry()))) {
			return atKeyLimit || isHeld();
		}
		return child.queue().isDeadlocked(child.entry(), new HashSet<>());
	}

	private static boolean runsKeyOf(TaskRunner runner, Entry<?> entry) {
		Entry<?> running = runner.entry();
		return running != null && Objects.equals(running.profile.key(), entry.profile.key());
	}

	@Override
	public boolean isAtKeyLimit(Entry<?> entry) {
		return this.backlog.keys.isLimiting() && this.backlog.keys.isAtMaxConcurrency(entry);
	}

	/** Returns whether the queue is paused, at max-concurrency, or held by the gate. */
	private boolean isHeld() {
		return !this.signal.hasFreePermit() || this.backlog.isPaused()
				|| (this.gate != null && this.gate.hold() != null);
	}

	@Override
	public boolean isDeadlocked(Entry<?> entry, Set<Object> visited) {
		if (!entry.isWaiting()) {
			return this.pool.runners()
				.stream()
				.anyMatch((runner) -> entry.equals(runner.entry()) && isDeadlocked(runner, visited));
		}
		if (isAtKeyLimit(entry)) {
			List<TaskRunner> holders = this.pool.runners()
				.stream()
				.filter((runner) -> runsKeyOf(runner, entry))
				.toList();
			return !visited.add(List.of(this, Objects.requireNonNull(entry.profile.key())))
					|| (!holders.isEmpty() && holders.stream().allMatch((runner) -> isDeadlocked(runner, visited)));
		}
		if (!visited.add(this)) {
			return true;
		}
		int deadlocked = 0;
		for (TaskRunner runner : isHeld() ? this.pool.runners() : List.<TaskRunner>of()) {
			if (isDeadlocked(runner, visited)) {
				deadlocked++;
			}
			else if (runner.entry() != null) {
				return false;
			}
		}
		return deadlocked > 0 && deadlocked >= this.signal.permitsInUse();
	}

	private static boolean isDeadlocked(TaskRunner runner, Set<Object> visited) {
		ChildTasks task = runner.children();
		if (task == null || !task.isParked()) {
			return false;
		}
		ChildTasks.Child child = isCompensated(task) ? task.compensated
				: task.unfinished().stream().filter(task::awaits).findFirst().orElse(null);
		return child != null && child.queue().isDeadlocked(child.entry(), visited);
	}

	@Override
	public void compensate(Entry<?> entry) {
		if (this.rate.holds() || !this.backlog.keys.isDue(entry)) {
			return;
		}
		if (entry instanceof CallerEntry<?> caller) {
			caller.compensated = true;
			caller.wake();
		}
		else {
			// One child at a time passes the gate unasked; more could exhaust the heap.
			boolean forced = this.gate == null || this.pool.workers().stream().noneMatch(Compensator::isRunningAChild);
			this.pool.compensate(new Worker.Compensation(entry, forced));
		}
		this.backlog.noteDeath(this.capacity.used());
	}

	private static boolean isRunningAChild(Worker worker) {
		ChildTasks task = worker.runner.children();
		return worker.compensation() != null && (task == null || !task.isParked());
	}

	@Override
	public boolean isCompensating(Entry<?> entry) {
		if (entry instanceof CallerEntry<?> caller) {
			return caller.compensated;
		}
		return this.pool.workers()
			.stream()
			.map(Worker::compensation)
			.anyMatch((compensation) -> compensation != null && entry.equals(compensation.child()));
	}

	private void noteStall(@Nullable TaskRunner suspect, long now) {
		long tasksEnded = this.ledger.get(Outcome.COMPLETED) + this.ledger.get(Outcome.FAILED);
		if (suspect == null || tasksEnded != this.tasksEnded) {
			this.tasksEnded = (suspect != null) ? tasksEnded : -1;
			this.standingStillSince = now;
			this.stall = null;
		}
		else if (this.stall == null && now - this.standingStillSince >= STALL_NANOS) {
			Stall stall = new Stall(suspect.entry(), this.standingStillSince);
			logger.log(Level.WARNING,
					() -> ("Queue '%s' is stalled: %s waits on thread %s while work that it submitted "
							+ "is queued behind it. If it waits for that work, let it wait on the work's future, "
							+ "or raise 'max-concurrency'")
						.formatted(this.queue, stall.kind(), suspect.threadName()));
			this.stall = stall;
		}
	}

	@Nullable Stall stall() {
		return this.stall;
	}

	/**
	 * A wait that stops the queue.
	 *
	 * @param entry the entry that waits, or null for a stage that depends on one
	 * @param since the {@code System.nanoTime} at which the queue stopped
	 */
	record Stall(@Nullable Entry<?> entry, long since) {

		String kind() {
			return (this.entry != null) ? this.entry.profile.kind() : "a dependent stage";
		}

	}

}
