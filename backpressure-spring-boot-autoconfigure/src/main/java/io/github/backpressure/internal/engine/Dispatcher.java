package io.github.backpressure.internal.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import io.github.backpressure.Hold;
import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.KindRuns;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueState;
import io.github.backpressure.QueueUsage;
import io.github.backpressure.RateStore;
import io.github.backpressure.RefusalFactory;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.RunningTask;
import io.github.backpressure.TimingListener;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Gate;
import io.github.backpressure.internal.support.OutOfMemory;
import org.jspecify.annotations.Nullable;

/**
 * One queue's engine: assembles its parts, and is their face to executors, channels and
 * operators. A submission takes a slot from the {@link Capacity}, waits in the
 * {@link Backlog}, passes the {@link Gate}, runs on a {@link Worker}, is counted in the
 * {@link Ledger}, which frees its slot, and ends its future.
 */
public final class Dispatcher implements ManagedQueue {

	/*
	 * Each part gets those below it in its constructor. The few calls that go upward are
	 * lambdas made here, none of which runs before the first submission. Changes of
	 * settings are serialized by this object's monitor.
	 */

	private final Lifecycle lifecycle = new Lifecycle();

	private final OutOfMemory outOfMemory = new OutOfMemory();

	private final WatchdogTimer timer = new WatchdogTimer(() -> Dispatcher.this.watchdog.tick(), this.outOfMemory);

	private final String name;

	private final @Nullable Gate gate;

	private final @Nullable EntryOwner owner;

	private final Timings timings;

	private final Ledger ledger;

	private final Refusals refusals;

	private final Capacity capacity;

	private final Backlog backlog;

	private final Discards discards;

	private final Deadline deadline;

	private final Timeout timeout;

	private final @Nullable SharedRate sharedRate;

	private final RateLimiter rate;

	private final RetryAfter retryAfter;

	private final WorkerSignal signal;

	private final WorkerPool pool;

	private final Consumers consumers;

	private final Compensator compensator;

	private final Intake intake;

	private final Callers callers;

	private final Shutdown shutdown;

	private final Watchdog watchdog;

	private final ChannelEntries entries;

	private volatile QueueSettings settings;

	/**
	 * Creates an engine, which starts no thread before the first submission.
	 * @param rateStore where rates count across instances, or null
	 * @param owner the channel that fills the queue, or null for an executor
	 * @param onTerminated runs once, when the queue is closed and its last task has ended
	 */
	public Dispatcher(String name, QueueSettings settings, @Nullable Gate gate, ThreadFactory threads,
			RefusalFactory refusals, LongSupplier clock, @Nullable RateStore rateStore, @Nullable EntryOwner owner,
			Runnable onTerminated) {
		this.name = name;
		this.settings = settings;
		this.gate = gate;
		this.owner = owner;
		this.ledger = new Ledger(settings.order(), () -> Dispatcher.this.capacity.onFreed());
		this.timings = new Timings(clock, this.ledger.kinds);
		this.refusals = new Refusals(name, refusals, this.ledger);
		this.capacity = new Capacity(settings.capacity(), this.ledger::slotsFreed, this::notQueued);
		this.sharedRate = (rateStore != null) ? new SharedRate(name, rateStore, clock, this.outOfMemory) : null;
		KeyLimits keys = new KeyLimits(settings.order(), clock, this.sharedRate,
				(key) -> Dispatcher.this.backlog.recheckKey(key), this::onKeyTimer);
		this.backlog = new Backlog(settings.order(), keys,
				(task) -> new PlainEntry(host(), task, task, TaskProfile.ofType(task.getClass())), this.outOfMemory);
		this.discards = new Discards(this.backlog, this.capacity, this.ledger, this.refusals, this.lifecycle, gate,
				this.timings, this.timer, this.outOfMemory);
		this.deadline = new Deadline(this.ledger.kinds, this.discards, this.timings, this.timer);
		this.timeout = new Timeout(this.discards, this.timings, this.timer);
		this.rate = new RateLimiter(clock, this.sharedRate, () -> Dispatcher.this.signal.unparkSearcher());
		this.retryAfter = new RetryAfter(this::settings, keys, this.rate, this.timings);
		boolean pulled = owner != null && owner.pulls();
		this.signal = new WorkerSignal(settings.maxConcurrency(), pulled ? () -> false : this.backlog::hasWork,
				() -> Dispatcher.this.pool.wakeSearcher());
		this.pool = new WorkerPool(name, threads, this::newWorker, this.signal, this.lifecycle, gate, this.timer);
		this.consumers = pulled ? new PullConsumers(() -> newPoller(null), this.capacity, this.ledger, this.discards,
				this.timeout, this.timings) : this.pool;
		this.compensator = new Compensator(name, this.pool, this.signal, this.backlog, this.capacity, this.ledger,
				this.rate, gate);
		this.intake = new Intake(this::settings, this.capacity, this.backlog, this.consumers, this.signal,
				this.compensator, this.lifecycle, this.ledger, this.refusals, this.discards, this.deadline, this.rate,
				this.timings, gate);
		this.callers = new Callers(this::newPoller, this::newRunner, this.intake, this.backlog, this.signal, this.pool,
				this.discards, this.deadline);
		this.shutdown = new Shutdown(name, this.lifecycle, this.capacity, this.backlog, this.consumers, this.signal,
				this.ledger, this.discards, this::onClosed, onTerminated);
		this.watchdog = new Watchdog(this.signal, this.pool, this.compensator, this.backlog, this.capacity,
				this.deadline, this.timeout, this.consumers, this.discards, this.shutdown, gate != null);
		this.entries = new ChannelEntries(this.intake, this.capacity, this.backlog, this.consumers, this.discards,
				this.deadline, this.shutdown, this.ledger);
		apply(settings);
	}

	private TaskPoller newPoller(@Nullable CallerEntry<?> own) {
		return new TaskPoller(this.backlog, this.signal, new GateClient(this.gate, this.timings), this.deadline,
				this.rate, this.retryAfter, this.timer, own);
	}

	private TaskRunner newRunner(TaskPoller poller) {
		return new TaskRunner(this.lifecycle, poller, this.ledger, this.discards, this.timeout, this.timings,
				this.timer);
	}

	private Worker newWorker(Worker.Pool pool) {
		TaskPoller poller = newPoller(null);
		TaskRunner runner = newRunner(poller);
		return new Worker(pool, this.signal, poller, runner, new BatchMode(this.signal, poller, runner,
				() -> !this.timeout.isSet() && !poller.mayHold(), this.timer));
	}

	private void onKeyTimer() {
		this.signal.unparkSearcher();
		this.timer.tickWithin(WatchdogTimer.SLOW_NANOS);
	}

	/** Returns the slots whose work runs, or has a thread being woken for it. */
	private int notQueued() {
		if (this.consumers instanceof PullConsumers) {
			return this.consumers.runs().size();
		}
		if (this.backlog.isPaused()) {
			return this.signal.permitsInUse();
		}
		QueueSettings settings = this.settings;
		return (this.gate != null || settings.rate() != null || settings.limitsKeys())
				? Math.max(this.signal.permitsInUse(), settings.minConcurrency()) : settings.maxConcurrency();
	}

	private void onClosed() {

		if (this.gate != null) {
			this.gate.liftCpuThreshold();
		}
		resume();
		this.callers.wakeAll();
		if (this.shutdown.isUnderway()) {
			// The watchdog notices the termination even if nobody waits for it.
			this.timer.tickWithin(WatchdogTimer.SLOW_NANOS);
		}
	}

	/** Returns whether the calling thread runs tasks of any queue. */
	public static boolean isWorkerThread() {
		return TaskRunner.current() != null;
	}

	/** Returns what this queue's entries are created with. */
	public Entry.Host host() {
		return this.discards;
	}

	/** Returns what a channel may do with this queue. */
	public ChannelEntries entries() {
		return this.entries;
	}

	public Shutdown shutdown() {
		return this.shutdown;
	}

	/** Returns the time in nanoseconds on this queue's clock. */
	public long nanoTime() {
		return this.timings.nanoTime();
	}

	/**
	 * Accepts an entry, or deals with it as the overflow policy says.
	 * @param maxWaitNanos the most that the caller may be blocked
	 * @throws RejectedExecutionException if it is refused
	 */
	public void submit(Entry<?> entry, long maxWaitNanos) {
		RefusalReason reason = this.intake.offer(Submissions.note(this.name, entry), maxWaitNanos);
		if (reason == RefusalReason.DROPPED) {
			entry.announceDiscard();
		}
		else {
			throwIfRefused(reason);
		}
	}

	/**
	 * Accepts a task that has no future of ours.
	 * @param original the task as it was submitted, before any decorator
	 * @throws RejectedExecutionException if it is refused
	 */
	public void execute(Runnable task, Runnable original) {
		QueueSettings settings = this.settings;
		QueueOrder order = settings.order();
		boolean profiled = this.gate != null || order == QueueOrder.PRIORITY || settings.limitsKeys()
				|| settings.hasRate();
		boolean bare = task == original && order != QueueOrder.FAIR && !(task instanceof Entry)
				&& !(profiled && TaskProfile.isDeclaredBy(task.getClass()));
		throwIfRefused(this.intake.offer(bare ? task : new PlainEntry(host(), task, original, TaskProfile.of(original)),
				Long.MAX_VALUE));
	}

	/**
	 * Runs an entry on the calling thread, past capacity, gate and pause.
	 * @throws RejectedExecutionException if the queue is closed
	 */
	public void runOnCaller(Entry<?> entry) {
		throwIfRefused(this.intake.runOnCaller(entry));
	}

	/**
	 * Has the calling thread wait for its turn, and then run a task.
	 * @param atOnce whether it goes past capacity, gate and pause
	 * @throws RejectedExecutionException if it is refused or discarded
	 */
	public <T extends @Nullable Object> T callQueued(Callable<T> task, TaskProfile profile, boolean atOnce)
			throws Exception {
		if (TaskRunner.isWithin(this.lifecycle)) {
			// It is part of the task that has its turn, which it would else wait for.
			return task.call();
		}
		CallerEntry<T> entry = new CallerEntry<>(host(), task, profile);
		throwIfRefused(atOnce ? this.intake.runOnCaller(entry) : this.intake.offer(entry, Long.MAX_VALUE));
		// Under caller-runs it may have run by now.
		if (entry.isWaiting()) {
			this.callers.run(entry, this.name);
		}
		return entry.result();
	}

	private void throwIfRefused(@Nullable RefusalReason reason) {
		if (reason != null) {
			throw this.refusals.exception(reason);
		}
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
	public synchronized void reconfigure(Consumer<QueueSettings.Builder> change) {
		QueueSettings before = this.settings;
		QueueSettings.Builder builder = before.toBuilder();
		change.accept(builder);
		QueueSettings after = builder.build();
		if (after.order() != before.order() || after.virtualThreads() != before.virtualThreads()) {
			throw new InvalidSettingException((after.order() != before.order()) ? "order" : "virtual-threads",
					"cannot be changed while queue '" + this.name + "' exists");
		}
		if (this.owner != null) {
			this.owner.check().accept(after);
		}
		if (this.gate != null) {
			this.gate.configure(after);
		}
		apply(after);
		this.consumers.wakeAll();
		this.deadline.watch();
		this.timeout.watch();
	}

	private void apply(QueueSettings settings) {
		this.settings = settings;
		this.refusals.configure(settings);
		this.deadline.set(settings.deadline());
		this.timeout.set(settings.timeout());
		this.rate.set(settings.rate());
		this.backlog.keys.configure(settings);
		if (settings.limitsKeys()) {
			this.ledger.shares.enable();
		}
		this.pool.setMaxConcurrency(settings.maxConcurrency());
		this.capacity.resize(settings.capacity());
	}

	@Override
	public void pause() {
		if (!this.lifecycle.shuttingDown) {
			this.backlog.setPaused(true);
			this.capacity.forgetLimit();
		}
		if (this.lifecycle.shuttingDown) {
			resume();
		}
	}

	@Override
	public void resume() {
		this.backlog.setPaused(false);
		this.consumers.wakeAll();
	}

	@Override
	public void addTimingListener(TimingListener listener) {
		this.timings.addListener(listener);
	}

	@Override
	public List<RunningTask> runningTasks() {
		Compensator.Stall stall = this.compensator.stall();
		long now = this.timings.nanoTime();
		List<RunningTask> tasks = new ArrayList<>();
		for (Run run : this.consumers.runs()) {
			String kind = run.entry().profile.kind();
			boolean stuck = (stall != null && run.entry().equals(stall.entry()))
					|| run.nanosLeft(this.ledger.kinds.stuckAfterNanos(kind), now) <= 0;
			tasks.add(new RunningTask(kind, Duration.ofNanos(run.ageNanos(now)), stuck));
		}
		if (stall != null && stall.entry() == null) {
			tasks.add(new RunningTask(stall.kind(), Duration.ofNanos(System.nanoTime() - stall.since()), true));
		}
		tasks.sort(Comparator.comparing(RunningTask::age).reversed());
		return tasks;
	}

	@Override
	public Map<String, Map<Outcome, Long>> outcomesByKind() {
		return this.ledger.kinds.outcomes();
	}

	@Override
	public Map<String, KindRuns> runsByKind() {
		return this.ledger.kinds.runs();
	}

	@Override
	public @Nullable String heldKind() {
		return (this.gate != null) ? this.gate.heldKind() : null;
	}

	@Override
	public Map<String, Integer> blockedOn() {
		Map<String, Integer> counts = new TreeMap<>();
		for (Run run : this.consumers.runs()) {
			if (run.blockedOn() != null) {
				counts.merge(run.blockedOn(), 1, Integer::sum);
			}
		}
		return counts;
	}

	@Override
	public int queuedCallers() {
		return this.backlog.callers.size();
	}

	@Override
	public QueueUsage usage() {
		QueueSettings settings = this.settings;
		int used = this.capacity.used();
		Hold hold = (this.gate != null && used > 0 && !settings.observeOnly()) ? this.gate.hold() : null;
		return new QueueUsage(used, settings.capacity(), this.ledger.refused(), firstHold(hold, used, used));
	}

	/** These are asked before the gate, so while one holds, the gate's hold is older. */
	private @Nullable Hold firstHold(@Nullable Hold byGate, int used, int waiting) {
		Hold hold = (waiting > 0 && this.sharedRate != null && this.settings.hasRate()) ? this.sharedRate.hold() : null;
		if (hold == null && used > 0) {
			hold = this.retryAfter.hold();
		}
		if (hold == null && waiting > 0) {
			hold = this.rate.hold();
		}
		return (hold != null) ? hold : byGate;
	}

	@Override
	public QueueSnapshot snapshot() {
		QueueSettings settings = this.settings;
		int used = this.capacity.used();
		int running = Math.min(this.consumers.runs().size(), used);
		if (this.consumers instanceof WorkerPool) {
			// Workers are read one by one, so one permit may be seen in two of them.
			running = Math.min(running, this.signal.permitsInUse());
		}
		int queued = used - running;
		Hold hold = (this.gate != null && (queued > 0 || settings.observeOnly())) ? this.gate.hold() : null;
		if (hold == null && queued > 0) {
			// Not in the usage: one key at its limit is no reason to turn others away.
			hold = this.backlog.keys.hold();
		}
		Duration oldestAge = (queued > 0) ? this.timings.ageOfHead(this.backlog.oldestSubmission()) : Duration.ZERO;
		return new QueueSnapshot(this.name, settings, state(), queued, running, this.pool.workers().size(),
				this.capacity.notePeak(queued), oldestAge, firstHold(hold, used, queued),
				this.capacity.taken() + this.ledger.slotless(), this.intake.blocked.sum(),
				this.intake.blockedProducers(), Duration.ofNanos(this.intake.blockedNanos.sum()),
				this.ledger.outcomes(), this.ledger.refusals(), (this.gate != null) ? this.gate.snapshot() : null,
				this.shutdown.report(), (this.owner != null) ? this.owner.snapshot().get() : null);
	}

	private QueueState state() {
		if (this.lifecycle.shuttingDown) {
			return (this.shutdown.report() != null || this.shutdown.isTerminated()) ? QueueState.CLOSED
					: QueueState.DRAINING;
		}
		return this.backlog.isPaused() ? QueueState.PAUSED : QueueState.RUNNING;
	}

	@Override
	public String toString() {
		return "Queue '" + this.name + "'";
	}

}
