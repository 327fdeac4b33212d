package io.github.backpressure.constraint;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.KindSnapshot;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.Holds;
import io.github.backpressure.internal.RateLimitedLogger;
import io.github.backpressure.internal.heap.ExplicitGc;
import io.github.backpressure.internal.heap.HeapRefresher;
import io.github.backpressure.internal.heap.PayloadGuard;
import io.github.backpressure.resource.Readings;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one queue's permits. It is public for the library's other packages.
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

	/** Few timeouts are shorter than this. */
	private static final long NOTABLE_PAUSE = TimeUnit.SECONDS.toNanos(1);

	private final SharedState shared;

	private final Budget budget;

	private final GatedQueue queue;

	private final String strategyName;

	private final GuardedStrategy strategy;

	private final PluginGuard predictorGuard;

	private final Object turn = new Object();

	private final RateLimitedLogger trackerFailures = RateLimitedLogger.once(Gate.class);

	private final RateLimitedLogger failuresAfterPauses = RateLimitedLogger.once(Gate.class);

	private final Holds holds = new Holds();

	private final Recorder recorder;

	private final HeapRefresher refresher;

	private final PayloadGuard payloads;

	private final AtomicInteger running = new AtomicInteger();

	private final AtomicLong wouldHaveHeld = new AtomicLong();

	private boolean cpuLifted;

	Gate(SharedState shared, GatedQueue queue, String strategyName, ConstraintStrategy strategy) {
		String queueName = queue.name;
		this.shared = shared;
		this.budget = shared.budget();
		this.queue = queue;
		this.strategyName = strategyName;
		this.strategy = new GuardedStrategy(queueName, Collections.singletonList(strategy));
		this.predictorGuard = new PluginGuard("The load predictor of queue '" + queueName + "'", false);
		this.recorder = new Recorder(queueName, shared.machine());
		ExplicitGc gc = ExplicitGc.of(shared.machine());
		this.refresher = new HeapRefresher(shared.machine(), gc);
		this.payloads = new PayloadGuard(shared.machine(), this.budget::heldByTasks, gc);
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
		for (int running; (running = this.running.get()) < settings.minConcurrency();) {
			if (this.running.compareAndSet(running, running + 1)) {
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
		// A collection cannot make room for growth, which is a share of whatever is free.
		if (objection.resource().equals(Readings.HEAP) && !objection.rule().equals(HeapRule.GROWTH)) {
			this.refresher.onHeld(this.holds.lastingNanos(), objection.threshold(), this.budget::heldByTasks);
		}
		return null;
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
					this.queue.thresholds.all(), this.running.get(), settings.maxConcurrency());
			boolean queues = !permit.task.awaited && wouldQueueForConnection(permit.task.kind, conditions);
			Objection objection = queues ? new Objection(Readings.CONNECTIONS, Readings.CONNECTIONS,
					this.budget.connectionLoad(), this.queue.thresholds.connections())
					: this.strategy.judge(permit.view, conditions);
			objection = (objection != null && isBackstopped(permit.task, objection)) ? null : objection;
			permit.task.kind.atOwnLimit = objection != null && (queues || permit.task.atOwnLimit);
			recordLoad(conditions.nanoTime());
			if (objection != null) {
				this.holds.note(objection.resource(), objection.rule(), objection.load(), objection.threshold(),
						TimeUnit.NANOSECONDS.convert(objection.recheck()), conditions.nanoTime());
				if (!settings.observeOnly()) {
					return objection;
				}
			}
			this.running.incrementAndGet();
			if (reserve(permit, version)) {
				return objection;
			}
		}
	}

	private boolean wouldQueueForConnection(Kind kind, Conditions conditions) {
		return kind.fillsShare(this.queue.thresholds.connections(), Backstop.PATIENCE)
				|| (conditions.running() >= this.queue.baseline() && kind.mayConnect()
						&& this.queue.hasDeadlocked(conditions.nanoTime()));
	}

	/** What the application has declared or measures itself is a bound, and stays. */
	private boolean isBackstopped(MeteredTask head, Objection objection) {
		String resource = objection.resource();
		boolean own = this.strategy.isBuiltIn() && head.profile.load() == null
				&& (resource.equals(Objection.CONCURRENCY) || !ResourceModel.isModelled(resource))
				&& !this.shared.sampler().readings().overridden().contains(resource);
		return own && (head.awaited || this.running.get() < this.queue.baseline()) && this.budget.isStalled(head);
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
		this.running.incrementAndGet();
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
		return new Permit(this.budget,
				new MeteredTask(this.queue, profile, kind, load, this.shared.machine().currentThread()));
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
		List<String> modelled = this.queue.thresholds.modelled();
		if (!modelled.isEmpty()) {
			permit.monitoredCharges = new ArrayList<>(modelled.size());
			for (String resource : modelled) {
				permit.monitoredCharges
					.add(this.shared.models().of(resource).charge(permit.task.stated, this.shared.nanoTime()));
			}
		}
		permit.mayMakeRoomSoon = permit.task.kind.isMostlyBlocking() && this.holds.isLastFor(Readings.CPU);
	}

	/**
	 * Begins to measure a task. Call it on the task's thread, just before it runs.
	 * @param queuedNanos the time since it was submitted, or 0 if that is not known
	 * @param generation how many running tasks above it have submitted it
	 */
	public void start(Permit permit, long queuedNanos, int generation) {
		permit.task.queuedNanos = queuedNanos;
		permit.task.generation = generation;
		this.queue.starts.incrementAndGet();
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
			if (!succeeded && permit.task.pausedNanos >= NOTABLE_PAUSE) {
				this.failuresAfterPauses
					.log(Level.WARNING, () -> ("A task of queue '%s' (%s) failed after %d ms of pauses "
							+ "at checkpoints. If it timed out, raise that timeout or the heap, or lower 'max-concurrency'")
						.formatted(this.queue.name, permit.profile().kind(),
								TimeUnit.NANOSECONDS.toMillis(permit.task.pausedNanos)),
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

	/** Releases a permit without learning from it. */
	public void abandon(Permit permit) {
		try {
			permit.unbindFromThread();
			for (int i = 0; i < permit.monitoredCharges.size(); i++) {
				ResourceModel.Charge charge = permit.monitoredCharges.get(i);
				charge.model().release(charge, this.shared.nanoTime());
			}
			tell(permit, false);
		}
		finally {
			permit.task.kind.running.decrementAndGet();
			this.running.decrementAndGet();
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
			LoadForecast forecast = this.budget.forecast(this.queue, now);
			this.recorder.load(snapshot(forecast, now), forecast, this.queue.settings);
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

	/** Returns whether it was for lack of heap that the head last had to wait. */
	public boolean isHeldByHeap() {
		return !this.queue.settings.observeOnly() && this.holds.isLastFor(Readings.HEAP);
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
	public void skipHeapCheck() {
		this.payloads.skip();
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
		return snapshot(this.budget.forecast(this.queue, now), now);
	}

	private AdmissionSnapshot snapshot(LoadForecast forecast, long now) {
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
					case Readings.CPU -> forecast.busyCores() / forecast.cores();
					case Readings.HEAP -> (forecast.baseBytes() + forecast.reservedBytes()) / forecast.maxHeap();
					case Readings.CONNECTIONS -> load;
					default -> this.shared.models().of(resource).predict(readings, now);
				});
			}
		}
		Map<String, KindSnapshot> kinds;
		synchronized (this.budget) {
			kinds = this.queue.kinds.snapshot(this.queue.baseline(), this.queue.maxOfAKind());
		}
		return new AdmissionSnapshot(this.strategyName, measured, predicted, kinds, this.wouldHaveHeld.get(),
				this.queue.paused.get(), Duration.ofNanos(this.queue.pausedNanos.get()));
	}

}
