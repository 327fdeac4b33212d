package io.github.backpressure.internal.gate;

import java.util.concurrent.TimeUnit;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.resource.Machine;
import jdk.jfr.FlightRecorder;

/** Writes one gate's {@link FlightEvents}. Without a recording it loads none of them. */
final class Recorder {

	private static final boolean AVAILABLE = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

	private static final long LOAD_INTERVAL = TimeUnit.MILLISECONDS.toNanos(100);

	private final String queue;

	/** A simulation must not write its make-believe into a real recording. */
	private final boolean possible;

	/** A lost update costs one extra event. */
	private volatile long loadRecordedAt;

	Recorder(String queue, Machine machine) {
		this.queue = queue;
		this.possible = AVAILABLE && machine == Machine.system();
		this.loadRecordedAt = machine.nanoTime() - LOAD_INTERVAL;
	}

	private boolean isStarted() {
		return this.possible && FlightRecorder.isInitialized();
	}

	boolean recordsTasks() {
		return isStarted() && new FlightEvents.Task().isEnabled();
	}

	void ran(MeteredTask task, long endedAt) {
		if (recordsTasks()) {
			TaskCost cost = task.cost;
			FlightEvents.Task event = event(task.profile, "ran", cost.queuedNanos);
			event.runTime = endedAt - cost.startedAt;
			event.cpuTime = (cost.cpuCounter >= 0) ? cost.cpuNanos : -1;
			event.guardedTime = cost.guardedNanos;
			event.pausedTime = cost.pausedNanos;
			event.allocated = task.heap.allocated();
			event.allocatedLate = (cost.bytesBeforeWait >= 0) ? event.allocated - cost.bytesBeforeWait : 0;
			event.keep = task.kind.heap.keep();
			event.commit();
		}
	}

	void neverRan(TaskProfile profile, String outcome, long waitedNanos) {
		if (recordsTasks()) {
			event(profile, outcome, waitedNanos).commit();
		}
	}

	private FlightEvents.Task event(TaskProfile profile, String outcome, long waitedNanos) {
		FlightEvents.Task event = new FlightEvents.Task();
		event.queue = this.queue;
		event.kind = profile.kind();
		event.priority = profile.priority();
		event.outcome = outcome;
		event.waitTime = waitedNanos;
		if (profile.load() != null) {
			event.declaredCores = profile.load().cores();
			event.declaredHeap = profile.load().heapBytes();
		}
		return event;
	}

	boolean isLoadDue(long now) {
		if (!isStarted() || now - this.loadRecordedAt < LOAD_INTERVAL) {
			return false;
		}
		this.loadRecordedAt = now;
		return new FlightEvents.ResourceLoad().isEnabled();
	}

	void load(AdmissionSnapshot snapshot, Budget budget, QueueSettings settings) {
		snapshot.measured().forEach((resource, measured) -> {
			FlightEvents.ResourceLoad event = new FlightEvents.ResourceLoad();
			event.queue = this.queue;
			event.resource = resource;
			event.measured = measured;
			event.predicted = snapshot.predicted().getOrDefault(resource, Double.NaN);
			event.threshold = settings.thresholds().getOrDefault(resource, Double.NaN);
			event.strategy = snapshot.strategy();
			event.minConcurrency = settings.minConcurrency();
			event.maxConcurrency = settings.maxConcurrency();
			event.prioritized = settings.order() == QueueOrder.PRIORITY;
			event.cores = budget.machine.cores();
			event.foreignCores = budget.foreign.cores();
			event.maxHeap = budget.machine.maxHeap();
			event.baseHeap = Math.round(budget.ledger.heap().base());
			event.commit();
		});
	}

}
