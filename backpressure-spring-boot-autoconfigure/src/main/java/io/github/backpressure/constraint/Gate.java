package io.github.backpressure.constraint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TrackedTask.Charge;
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

	private final Admission admission;

	private final Budget budget;

	private final String queueName;

	private final String strategyName;

	private final FusedStrategy strategy;

	private final Kinds kinds;

	private final Fuse predictorFuse;

	private final Object turn = new Object();

	private final Holds holds = new Holds();

	private final Recorder recorder;

	private final HeapRefresher refresher;

	private final PayloadGuard payloads;

	private final AtomicInteger running = new AtomicInteger();

	private final AtomicLong starts = new AtomicLong();

	private final AtomicLong wouldHaveHeld = new AtomicLong();

	private volatile QueueSettings settings;

	private volatile Thresholds thresholds;

	private boolean cpuLifted;

	Gate(Admission admission, String queueName, QueueSettings settings, String strategyName,
			ConstraintStrategy strategy) {
		this.admission = admission;
		this.budget = admission.budget;
		this.queueName = queueName;
		this.strategyName = strategyName;
		this.strategy = new FusedStrategy(queueName, Collections.singletonList(strategy));
		this.kinds = admission.kinds(queueName);
		this.predictorFuse = new Fuse("The load predictor of queue '" + queueName + "'", false);
		this.recorder = new Recorder(queueName, admission.machine);
		this.refresher = new HeapRefresher(admission.machine);
		this.payloads = new PayloadGuard(admission.machine, this.budget::heldByTasks);
		this.settings = settings;
		this.thresholds = Thresholds.of(settings.thresholds());
	}

	/** Returns a permit for the head, or null if it must wait. */
	public @Nullable TrackedTask tryAcquire(TaskProfile head) {
		TrackedTask task = track(head);
		QueueSettings settings = this.settings;
		for (int running; (running = this.running.get()) < settings.minConcurrency();) {
			if (this.running.compareAndSet(running, running + 1)) {
				reserve(task, Budget.ANY_VERSION);
				return task;
			}
		}
		Objection objection = this.strategy.isBuiltIn() ? admitInTurn(task, settings) : admit(task, settings);
		if (objection == null) {
			return task;
		}
		if (settings.observeOnly()) {
			this.wouldHaveHeld.incrementAndGet();
			return task;
		}
		if (objection.resource().equals(Readings.HEAP)) {
			this.refresher.onHeld(this.holds.lastingNanos(), objection.threshold(), this.budget::heldByTasks);
		}
		return null;
	}

	private @Nullable Objection admitInTurn(TrackedTask task, QueueSettings settings) {
		synchronized (this.turn) {
			return admit(task, settings);
		}
	}

	/** Judges a task, and reserves for it unless there is an objection that counts. */
	private @Nullable Objection admit(TrackedTask task, QueueSettings settings) {
		while (true) {
			long version = this.budget.version();
			Conditions conditions = new Conditions(this.admission.nanoTime(), this.admission.sampler.readings(),
					this.thresholds.all(), this.running.get(), settings.maxConcurrency());
			Objection objection = this.strategy.judge(task, conditions);
			recordLoad(conditions.nanoTime());
			if (objection != null) {
				this.holds.note(objection, conditions.nanoTime());
				if (!settings.observeOnly()) {
					return objection;
				}
			}
			this.running.incrementAndGet();
			if (reserve(task, version)) {
				return objection;
			}
		}
	}

	/** Returns a permit whatever the load, for work that must not wait. */
	public TrackedTask acquire(TaskProfile profile) {
		TrackedTask task = track(profile);
		this.running.incrementAndGet();
		reserve(task, Budget.ANY_VERSION);
		return task;
	}

	@SuppressWarnings("ReferenceEquality") // The default needs no fuse.
	private TrackedTask track(TaskProfile profile) {
		Kind kind = this.kinds.get(profile.kind());
		LoadPredictor predictor = this.admission.predictor;
		Load load = (predictor == LoadPredictor.DECLARED) ? null
				: this.predictorFuse.call(() -> predictor.predict(profile, kind.learned()));
		load = (load != null) ? load : LoadPredictor.DECLARED.predict(profile, Load.NONE);
		return new TrackedTask(this, profile, kind, load, this.admission.machine.currentThread());
	}

	/** Reserves for a task that already counts as running, or else undoes that too. */
	private boolean reserve(TrackedTask task, long version) {
		task.kind.running.incrementAndGet();
		boolean reserved = false;
		try {
			if (this.budget.tryReserve(task, version)) {
				charge(task);
				reserved = true;
			}
			return reserved;
		}
		finally {
			if (!reserved) {
				abandon(task);
			}
		}
	}

	private void charge(TrackedTask task) {
		List<String> modelled = this.thresholds.modelled();
		if (!modelled.isEmpty()) {
			task.charges = new ArrayList<>(modelled.size());
			for (String resource : modelled) {
				task.charges.add(this.admission.model(resource).charge(task.stated(), this.admission.nanoTime()));
			}
		}
		task.mayMakeRoomSoon = task.kind.isMostlyBlocking() && this.holds.isLastFor(Readings.CPU);
	}

	/** As {@link #start(TrackedTask, long)}, for a task whose wait is not known. */
	public void start(TrackedTask task) {
		start(task, 0);
	}

	/** Begins to measure a task. Call it on the task's thread, just before it runs. */
	public void start(TrackedTask task, long waitedNanos) {
		task.waitedNanos = waitedNanos;
		this.starts.incrementAndGet();
		int concurrency = task.kind.begun.incrementAndGet();
		task.begun = true;
		// First, or a wait for the window's lock could pass for the task's own.
		task.seat = task.kind.window.started(concurrency, this.settings.maxConcurrency(), this.admission.nanoTime());
		this.budget.start(task);
	}

	/** Learns from a task and releases its permit. Call it on the task's thread. */
	public void finish(TrackedTask task) {
		task.ending = true;
		try {
			Usage usage = this.budget.finish(task);
			task.kind.learn(usage);
			this.recorder.ran(task, usage);
			long now = task.startedAt + usage.wallNanos();
			recordLoad(now);
			task.kind.window.finished(task.seat, this.settings.maxConcurrency(), now);
		}
		catch (OutOfMemoryError ex) {
			// One lesson is lost; the permit must not be.
		}
		finally {
			abandon(task);
		}
	}

	/** Releases a permit without learning from it. */
	public void abandon(TrackedTask task) {
		try {
			this.budget.release(task);
			for (int i = 0; i < task.charges.size(); i++) {
				Charge charge = task.charges.get(i);
				charge.model().release(charge, this.admission.nanoTime());
			}
		}
		finally {
			if (task.begun) {
				task.kind.begun.decrementAndGet();
			}
			task.kind.running.decrementAndGet();
			this.running.decrementAndGet();
		}
	}

	/**
	 * Returns whether a task is so small that, amid others like it, it needs no permit.
	 */
	@SuppressWarnings("ReferenceEquality")
	public boolean exempts(TaskProfile profile) {
		return profile.load() == null && this.strategy.isBuiltIn() && this.admission.predictor == LoadPredictor.DECLARED
				&& this.kinds.isTiny(profile.kind()) && !isRecording();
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
			Outlook outlook = this.budget.outlook(this, now);
			this.recorder.load(snapshot(outlook, now), outlook, this.settings);
		}
	}

	/**
	 * Returns whether a task will likely block at once, and so leave CPU for the head.
	 */
	public static boolean mayMakeRoomSoon(TrackedTask task) {
		return task.mayMakeRoomSoon;
	}

	/** Returns how soon a held head is worth judging again. */
	public long recheckNanos() {
		return this.holds.recheckNanos();
	}

	/** Returns what holds the head, if anything has lately. */
	public @Nullable Hold hold() {
		return this.holds.current(this.admission.nanoTime());
	}

	/** Returns whether it was for lack of heap that the head last had to wait. */
	public boolean isHeldByHeap() {
		return !this.settings.observeOnly() && this.holds.isLastFor(Readings.HEAP);
	}

	/** Notes that nothing is waiting. */
	public void clearHold() {
		if (!this.settings.observeOnly()) {
			this.holds.clear();
		}
	}

	/** Returns whether the given number of queued tasks leaves no heap for one more. */
	public boolean isHeapFull(int queued) {
		double threshold = this.thresholds.heap();
		return !Double.isNaN(threshold) && !this.settings.observeOnly() && this.payloads.isFull(queued, threshold);
	}

	/** Stands in for {@link #isHeapFull} where tasks are too brief to be worth it. */
	public void skipHeapCheck() {
		this.payloads.skip();
	}

	/** Puts new thresholds and sizes in force. */
	public synchronized void configure(QueueSettings settings) {
		Map<String, Double> thresholds = new TreeMap<>(settings.thresholds());
		if (this.cpuLifted) {
			thresholds.remove(Readings.CPU);
		}
		this.thresholds = Thresholds.of(Collections.unmodifiableMap(thresholds));
		this.settings = settings;
	}

	/** Stops guarding the CPU, which at shutdown has no requests left to serve. */
	public synchronized void liftCpuThreshold() {
		this.cpuLifted = true;
		configure(this.settings);
	}

	/** Returns what the gate measures, predicts and has learned. */
	public AdmissionSnapshot snapshot() {
		long now = this.admission.nanoTime();
		return snapshot(this.budget.outlook(this, now), now);
	}

	private AdmissionSnapshot snapshot(Outlook outlook, long now) {
		QueueSettings settings = this.settings;
		Readings readings = this.admission.sampler.readings();
		Map<String, Double> measured = new TreeMap<>();
		Map<String, Double> predicted = new TreeMap<>();
		for (String resource : settings.thresholds().keySet()) {
			double load = readings.smoothed(resource);
			if (!Double.isNaN(load)) {
				measured.put(resource, load);
				predicted.put(resource, switch (resource) {
					case Readings.CPU -> outlook.busyCores() / outlook.cores();
					case Readings.HEAP -> (outlook.baseBytes() + outlook.reservedBytes()) / outlook.maxHeap();
					default -> this.admission.model(resource).predict(readings, now);
				});
			}
		}
		return new AdmissionSnapshot(this.strategyName, measured, predicted,
				this.kinds.snapshot(settings.maxConcurrency()), this.wouldHaveHeld.get());
	}

	long starts() {
		return this.starts.get();
	}

	String queueName() {
		return this.queueName;
	}

}
