package io.github.backpressure.internal.gate;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.KindSnapshot;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Conditions;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.LoadPredictor;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.gate.Usage.Measure;
import io.github.backpressure.internal.heap.ExplicitGc;
import io.github.backpressure.internal.heap.LiveHeap;
import io.github.backpressure.internal.heap.PayloadGuard;
import io.github.backpressure.internal.support.Holds;
import io.github.backpressure.internal.support.RateLimitedLogger;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one queue's permits.
 * <p>
 * The thread that is to run a task acquires its permit, and then either abandons it, or
 * starts and finishes it.
 */
public final class Gate {

	/*
	 * Judging and reserving must be one step across all gates of a budget, yet a strategy
	 * may be the application's code, which must not run under a shared lock. So a gate
	 * notes the budget's version, judges, and reserves only if nothing was reserved
	 * since. Workers that ask together would spoil each other's judgements, so with a
	 * strategy that cannot hang they take turns.
	 */

	private final SharedState shared;

	private final Budget budget;

	private final GatedQueue queue;

	private final String strategyName;

	private final GuardedStrategy strategy;

	private final PluginGuard predictorGuard;

	private final ProcessLimits processLimits;

	private final Object turn = new Object();

	private final RateLimitedLogger trackerFailures = RateLimitedLogger.once(Gate.class);

	private final RateLimitedLogger failuresAfterPauses = RateLimitedLogger.once(Gate.class);

	private final RateLimitedLogger lackOfCheckpoints = RateLimitedLogger.once(Gate.class);

	private final Holds holds = new Holds();

	private final Recorder recorder;

	private final ExplicitGc gc;

	private final PayloadGuard payloads;

	private final AtomicLong wouldHaveHeld = new AtomicLong();

	private boolean cpuLifted;

	private volatile @Nullable String heldKind;

	/** When a heap that holds work may next be collected. A lost update does no harm. */
	private volatile long refreshAt;

	Gate(SharedState shared, GatedQueue queue, String strategyName, ConstraintStrategy strategy) {
		String queueName = queue.name;
		this.shared = shared;
		this.budget = shared.budget();
		this.queue = queue;
		this.strategyName = strategyName;
		this.strategy = new GuardedStrategy(queueName, Collections.singletonList(strategy));
		this.predictorGuard = new PluginGuard("The load predictor of queue '" + queueName + "'", false);
		this.processLimits = new ProcessLimits(this.budget, queue);
		this.recorder = new Recorder(queueName, shared.machine());
		this.gc = ExplicitGc.of(shared.machine());
		this.refreshAt = shared.nanoTime();
		this.payloads = new PayloadGuard(shared.machine(), this.budget::heldByTasks, this.gc);
		configure(queue.settings);
	}

	/** Returns a permit for the head, or null if it must wait. */
	public @Nullable Permit tryAcquire(TaskProfile head) {
		return tryAcquire(head, false);
	}

	/**
	 * Returns a permit, or null if the task must wait.
	 * @param awaited whether a running task waits for it, perhaps with a connection
	 */
	public @Nullable Permit tryAcquire(TaskProfile head, boolean awaited) {
		Permit permit = track(head);
		permit.task.awaited = awaited;
		QueueSettings settings = this.queue.settings;
		for (int running; (running = this.queue.running.get()) < settings.minConcurrency();) {
			if (this.queue.running.compareAndSet(running, running + 1)) {
				reserve(permit, Budget.ANY_VERSION);
				return permit;
			}
		}
		Objection objection = this.strategy.isBuiltIn() ? admitInTurn(permit, settings) : admit(permit, settings);
		if (objection == null) {
			return permit;
		}
		if (settings.observeOnly()) {
			this.wouldHaveHeld.incrementAndGet();
			return permit;
		}
		if (objection.resource().equals(Readings.HEAP)) {
			refreshHeap(objection.threshold());
		}
		else if (objection.rule().equals(Rule.GROWTH)) {
			hintAtCheckpoints(permit.task);
		}
		return null;
	}

	/** A short hold ends when a task does, and a long one is looked into ever less. */
	private void refreshHeap(double threshold) {
		long now = this.shared.nanoTime();
		if (this.holds.lastingNanos() >= Backstop.PATIENCE && now - this.refreshAt >= 0) {
			boolean collects = this.gc.refresh(threshold, this.budget.heldByTasks());
			this.refreshAt = now + Math.min(this.holds.lastingNanos(), collects ? Backstop.END / 2 : Backstop.PATIENCE);
		}
	}

	private void hintAtCheckpoints(MeteredTask head) {
		if (this.holds.lastingNanos() >= 5 * Backstop.PATIENCE && head.kind.isMostlyBlocking()
				&& head.kind.unguardedShare() > 0.5) {
			this.lackOfCheckpoints.log(Level.INFO, () -> ("Work waits in queue '%s', which runs only %d tasks of %s at "
					+ "once because their waits have no checkpoints. To lift that, set 'backpressure.checkpoints.agent' "
					+ "to true, declare their heap with @TaskLoad, or raise 'baseline-concurrency'")
				.formatted(this.queue.name, this.queue.baseline(), head.profile.kind()), null);
		}
	}

	private @Nullable Objection admitInTurn(Permit permit, QueueSettings settings) {
		synchronized (this.turn) {
			return admit(permit, settings);
		}
	}

	/** Judges a task, and reserves for it unless there is an objection that counts. */
	private @Nullable Objection admit(Permit permit, QueueSettings settings) {
		while (true) {
			long version = this.budget.version();
			Conditions conditions = new Conditions(this.shared.nanoTime(), this.shared.sampler().readings(),
					this.queue.thresholds.all(), this.queue.running.get(), settings.maxConcurrency());
			permit.task.heldBy = "";
			Objection limit = permit.task.awaited ? null : limitOfAnyStrategy(permit.task.kind, conditions);
			boolean queues = limit != null;
			Objection objection = queues ? limit : this.strategy.judge(permit.view, conditions);
			objection = (objection != null && isBackstopped(permit.task, objection)) ? null : objection;
			permit.task.kind.atOwnLimit = objection != null && (queues || isAtOwnLimit(permit.task));
			recordLoad(conditions.nanoTime());
			if (objection != null) {
				this.heldKind = permit.profile().kind();
				this.holds.note(objection.resource(), objection.rule(), objection.load(), objection.threshold(),
						TimeUnit.NANOSECONDS.convert(objection.recheck()), conditions.nanoTime());
				if (!settings.observeOnly()) {
					return objection;
				}
			}
			this.queue.running.incrementAndGet();
			if (reserve(permit, version)) {
				return objection;
			}
		}
	}

	/** Returns whether only a kind's own tasks stand in its way, as when they hang. */
	private static boolean isAtOwnLimit(MeteredTask head) {
		return head.heldBy.equals(Rule.WINDOW)
				|| (head.heldBy.equals(Rule.GROWTH) && head.kind.usage.get(Measure.HUNG) > 0)
				|| (head.heldBy.equals(Rule.CPU) && head.kind.usage.get(Measure.LONG_MILLICORES) > 0);
	}

	private @Nullable Objection limitOfAnyStrategy(Kind kind, Conditions conditions) {
		double threshold = this.queue.thresholds.connections();
		ConnectionLimit pool = kind.pool;
		int running = kind.running.get();
		if (pool != null && running > 0 && (kind.usage.get(Measure.AWAITS_CONNECTION) > 0
				|| (running + 1) * kind.connections() > pool.share(threshold))) {
			// One more task would only queue for a connection, unless the pool has grown.
			pool.refresh();
			return new Objection(Readings.CONNECTIONS, Rule.CONNECTIONS, pool.load(), threshold);
		}
		int baseline = this.queue.baseline();
		return (Backstop.wasNeededBy(this.queue, conditions.nanoTime()) && conditions.running() >= baseline)
				? new Objection(Objection.CONCURRENCY, Rule.WINDOW, conditions.running(), baseline)
				: this.processLimits.judge(conditions.running());
	}

	/** What the application has declared or measures itself is a bound, and stays. */
	private boolean isBackstopped(MeteredTask head, Objection objection) {
		long now = this.shared.nanoTime();
		if (now - this.queue.startedAt < Backstop.PATIENCE && !Backstop.wasNeededBy(this.queue, now)) {
			return false;
		}
		String resource = objection.resource();
		boolean own = this.strategy.isBuiltIn() && head.profile.load() == null
				&& (resource.equals(Objection.CONCURRENCY) || !ResourceModel.isModelled(resource))
				&& !this.shared.sampler().readings().overridden().contains(resource);
		return own && (head.awaited || this.queue.running.get() < this.queue.baseline())
				&& this.budget.isStalled(head, now);
	}

	/**
	 * Returns whether a head that {@link #tryAcquire} has just held waits only for tasks
	 * of its own kind, so that other kinds may pass it. One that waits for CPU or heap
	 * must not be passed, or large tasks would starve.
	 */
	public boolean mayPassOver(TaskProfile head) {
		return this.queue.kinds.isAtOwnLimit(head.kind());
	}

	/** Returns a permit whatever the load, for work that must not wait. */
	public Permit acquire(TaskProfile profile) {
		Permit permit = track(profile);
		this.queue.running.incrementAndGet();
		reserve(permit, Budget.ANY_VERSION);
		return permit;
	}

	@SuppressWarnings("ReferenceEquality") // The default needs no guard.
	private Permit track(TaskProfile profile) {
		Kind kind = this.queue.kinds.get(profile.kind(), this.shared.nanoTime());
		LoadPredictor predictor = this.shared.predictor();
		Load load = (predictor == LoadPredictor.DECLARED) ? null
				: this.predictorGuard.call(() -> predictor.predict(profile, kind.learned()));
		load = (load != null) ? load : LoadPredictor.DECLARED.predict(profile, Load.NONE);
		return new Permit(this.budget, new MeteredTask(this.queue, profile, kind, load,
				this.shared.machine().currentThread(), this.shared.nanoTime()));
	}

	/** Reserves for a task that already counts as running, or else undoes that too. */
	private boolean reserve(Permit permit, long version) {
		permit.task.kind.running.incrementAndGet();
		boolean reserved = false;
		try {
			// First, so that a strategy that reads the new version also sees the task.
			tell(permit, true);
			if (this.budget.tryReserve(permit.task, version)) {
				charge(permit);
				reserved = true;
			}
			return reserved;
		}
		finally {
			if (!reserved) {
				abandon(permit);
			}
		}
	}

	private void tell(Permit permit, boolean added) {
		try {
			if (added) {
				this.shared.tracker().add(permit.view);
			}
			else {
				this.shared.tracker().remove(permit.view);
			}
		}
		catch (RuntimeException ex) {
			this.trackerFailures.log(Level.WARNING, () -> "The task tracker failed", ex);
		}
	}

	private void charge(Permit permit) {
		permit.monitored = this.queue.thresholds.modelled();
		countOnMonitored(permit, 1);
		permit.mayMakeRoomSoon = permit.task.kind.isMostlyBlocking() && this.holds.isLastFor(Readings.CPU);
	}

	private void countOnMonitored(Permit permit, int sign) {
		for (int i = 0; i < permit.monitored.size(); i++) {
			this.shared.model(permit.monitored.get(i)).count(permit.task.stated, sign, this.shared.nanoTime());
		}
	}

	/**
	 * Begins to measure a task. Call it on the task's thread, just before it runs.
	 * @param queuedNanos the time since it was submitted, or 0 if that is not known
	 * @param generation how many running tasks above it have submitted it
	 */
	public void start(Permit permit, long queuedNanos, int generation) {
		permit.task.cost.queuedNanos = queuedNanos;
		permit.task.generation = generation;
		permit.bindToThread();
		this.budget.start(permit.task);
	}

	/** Learns from a task and releases its permit. Call it on the task's thread. */
	public void finish(Permit permit, boolean succeeded) {
		permit.task.inGate = true;
		try {
			long now = this.budget.finish(permit.task, succeeded);
			this.recorder.ran(permit.task, now);
			recordLoad(now);
			if (!succeeded && permit.task.cost.pausedNanos >= Backstop.PATIENCE) {
				this.failuresAfterPauses
					.log(Level.WARNING, () -> ("A task of queue '%s' (%s) failed after %d ms of pauses "
							+ "at checkpoints. If it timed out, raise that timeout or the heap, or lower 'max-concurrency'")
						.formatted(this.queue.name, permit.profile().kind(),
								TimeUnit.NANOSECONDS.toMillis(permit.task.cost.pausedNanos)),
							null);
			}
		}
		catch (OutOfMemoryError ex) {
			// One lesson is lost; the permit must not be.
		}
		finally {
			abandon(permit);
		}
	}

	/** See {@link ProcessLimits#keepsWorker}. */
	public boolean keepsWorker(int others, double newBytes) {
		return this.queue.settings.observeOnly() || this.processLimits.keepsWorker(others, newBytes);
	}

	/** Releases a permit without learning from it. */
	public void abandon(Permit permit) {
		try {
			permit.unbindFromThread();
			countOnMonitored(permit, -1);
			tell(permit, false);
		}
		finally {
			permit.task.kind.running.decrementAndGet();
			this.queue.running.decrementAndGet();
			this.budget.release(permit.task);
		}
	}

	/** Returns whether a task is tiny enough to run in a batch without a permit. */
	@SuppressWarnings("ReferenceEquality")
	public boolean exempts(TaskProfile profile) {
		return profile.load() == null && this.strategy.isBuiltIn() && this.shared.predictor() == LoadPredictor.DECLARED
				&& this.queue.kinds.isTiny(profile.kind()) && !isRecording();
	}

	/** Returns whether a flight recording wants to hear of every task. */
	public boolean isRecording() {
		return this.recorder.recordsTasks();
	}

	/** Tells a flight recording of a submission that ended without starting. */
	public void recordUnstarted(TaskProfile profile, Outcome outcome, long waitedNanos) {
		this.recorder.neverRan(profile, outcome.label(), waitedNanos);
	}

	private void recordLoad(long now) {
		if (this.recorder.isLoadDue(now)) {
			this.recorder.load(snapshot(), this.budget, this.queue.settings);
		}
	}

	/** Returns how soon a held head is worth judging again. */
	public long recheckNanos() {
		return this.holds.recheckNanos();
	}

	/** Returns what holds the head, if anything has lately. */
	public @Nullable Hold hold() {
		return this.holds.current(this.shared.nanoTime());
	}

	/** Returns the kind of the last task that had to wait, if one has. */
	public @Nullable String heldKind() {
		return this.heldKind;
	}

	/** Returns whether it was for lack of memory that the head last had to wait. */
	public boolean isHeldByMemory() {
		return !this.queue.settings.observeOnly()
				&& (this.holds.isLastFor(Readings.HEAP) || this.holds.isLastFor(Rule.DIRECT_MEMORY));
	}

	/** Notes that nothing is waiting. */
	public void clearHold() {
		if (!this.queue.settings.observeOnly()) {
			this.holds.clear();
		}
	}

	/** Returns whether the given number of queued tasks leaves no heap for one more. */
	public boolean isHeapFull(int queued) {
		return isHeapFull(queued, true);
	}

	/** The same, for a caller that perhaps may not wait for a collection. */
	public boolean isHeapFull(int queued, boolean mayWait) {
		double threshold = this.queue.thresholds.heap();
		return !Double.isNaN(threshold) && !this.queue.settings.observeOnly()
				&& this.payloads.isFull(queued, threshold, mayWait);
	}

	/** Stands in for {@link #isHeapFull} where tasks are too brief to be worth it. */
	public void skipHeapCheck(boolean hasPayload) {
		this.payloads.skip(hasPayload);
	}

	/** Returns the settings in force. */
	public QueueSettings settings() {
		return this.queue.settings;
	}

	/** Puts new thresholds and sizes in force. */
	public synchronized void configure(QueueSettings settings) {
		Map<String, Double> thresholds = new TreeMap<>(settings.thresholds());
		if (this.cpuLifted) {
			thresholds.remove(Readings.CPU);
		}
		this.queue.thresholds = Thresholds.of(Collections.unmodifiableMap(thresholds));
		this.queue.settings = settings;
	}

	/** Stops guarding the CPU, which at shutdown has no requests left to serve. */
	public synchronized void liftCpuThreshold() {
		this.cpuLifted = true;
		configure(this.queue.settings);
	}

	/** Returns what the gate measures, predicts and has learned. */
	public AdmissionSnapshot snapshot() {
		long now = this.shared.nanoTime();
		this.budget.look(now);
		LiveHeap heap = this.budget.ledger.heap();
		QueueSettings settings = this.queue.settings;
		Readings readings = this.shared.sampler().readings();
		Map<String, Double> measured = new TreeMap<>();
		Map<String, Double> predicted = new TreeMap<>();
		for (String resource : settings.thresholds().keySet()) {
			boolean pooled = resource.equals(Readings.CONNECTIONS) && !readings.overridden().contains(resource);
			double load = pooled ? this.budget.connectionLoad() : readings.smoothed(resource);
			if (!Double.isNaN(load)) {
				measured.put(resource, load);
				predicted.put(resource, switch (resource) {
					case Readings.CPU -> this.budget.rules.busyCores(this.queue) / this.shared.machine().cores();
					case Readings.HEAP -> (heap.base() + this.budget.ledger.usage().get(Measure.BYTES)) / heap.max();
					case Readings.CONNECTIONS -> load;
					default -> this.shared.model(resource).predict(readings, now);
				});
			}
		}
		Map<String, KindSnapshot> kinds = this.queue.kinds.snapshot(this.queue.baseline(), this.queue.maxOfAKind());
		return new AdmissionSnapshot(this.strategyName, measured, predicted, kinds, this.wouldHaveHeld.get(),
				this.queue.paused.get(), Duration.ofNanos(this.queue.pausedNanos.get()));
	}

}
