package io.github.backpressure.constraint;

import java.util.concurrent.TimeUnit;

import jdk.jfr.FlightRecorder;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.resource.Machine;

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
			FlightEvents.Task event = event(task.profile, "ran", task.queuedNanos);
			event.runTime = endedAt - task.startedAt;
			event.cpuTime = task.isMetered() ? task.cpu - task.cpuAtStart : -1;
			event.guardedTime = task.guardedNanos;
			event.pausedTime = task.pausedNanos;
			event.allocated = task.heap.allocated;
			event.allocatedLate = task.heap.lateBytes();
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

	void load(AdmissionSnapshot snapshot, LoadForecast forecast, QueueSettings settings) {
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
			event.cores = forecast.cores();
			event.foreignCores = forecast.foreignCores();
			event.maxHeap = Math.round(forecast.maxHeap());
			event.baseHeap = Math.round(forecast.baseBytes());
			event.commit();
		});
	}

}
