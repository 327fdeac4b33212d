package io.github.backpressure.internal.adapter.actuate;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueType;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.RunningTask;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import org.jspecify.annotations.Nullable;

/** The meters of one queue. Micrometer refers to them weakly: keep this reachable. */
final class QueueMeters {

	private final ManagedQueue queue;

	private final MeterRegistry registry;

	private final SharedSnapshot snapshot;

	private final Tags tags;

	private @Nullable KindMeters kinds;

	QueueMeters(ManagedQueue queue, PressureWatch pressure, MeterRegistry registry) {
		this.queue = queue;
		this.registry = registry;
		this.snapshot = new SharedSnapshot(queue::snapshot, System::nanoTime);
		this.tags = Tags.of("queue", queue.name());
		Gauge.builder("backpressure.pressure", () -> flag(pressure.judge(queue).underPressure()))
			.description("1 while the queue is near capacity, refusing work or held")
			.tags(this.tags)
			.register(registry);
		registerDepth();
		registerRunning();
		registerCounts();
		registerTimers();
		if (queue.settings().type() == QueueType.RESOURCE_CONSTRAINING) {
			registerGate();
			this.kinds = new KindMeters(queue, this.tags, registry);
		}
		ChannelSnapshot channel = queue.snapshot().channel();
		if (channel != null) {
			gauge("channel.freshness", "1 for the channel's freshness mode", (s) -> 1, "mode",
					channel.freshness().label());
			registerEvents("channel.transport", "What the channel did with sends", ChannelCounts::transport);
			registerEvents("channel.domain", "What the application's code made of items", ChannelCounts::domain);
		}
		else {
			new ExecutorMeters(queue.name(), this.snapshot, registry).register();
		}
	}

	void updateKinds() {
		if (this.kinds != null) {
			this.kinds.update();
		}
	}

	private void registerEvents(String name, String description, Function<QueueSnapshot, Map<String, Long>> counts) {
		for (String event : counts.apply(this.queue.snapshot()).keySet()) {
			counter(name, description, (s) -> counts.apply(s).getOrDefault(event, 0L), "event", event);
		}
	}

	private void registerDepth() {
		gauge("capacity", "The bound on queued plus running work", (s) -> s.settings().capacity());
		gauge("concurrency.max", "The most work that may run at once", (s) -> s.settings().maxConcurrency());
		gauge("queued", "Accepted work that is not running", QueueSnapshot::queued);
		gauge("queued.peak", "The most work seen queued", QueueSnapshot::peakQueued);
		gauge("running", "Work that a thread is on", QueueSnapshot::running);
		gauge("threads", "Worker threads alive, idle ones included", QueueSnapshot::threads);
		gauge("blocked.producers", "Producers that are waiting for room", QueueSnapshot::blockedNow);
		gauge("shutdown.incomplete", "1 if the shutdown ran out of time or left work running",
				(s) -> flag(s.lastShutdown() != null && !s.lastShutdown().complete()));
		age("oldest.age", "How long the oldest queued work has waited", QueueSnapshot::oldestAge);
		gauge("held", "1 while the gate or the rate holds the head", (s) -> flag(s.heldBy() != null));
		age("held.time", "How long the gate or the rate has been holding work",
				(s) -> (s.heldBy() != null) ? Duration.between(s.heldBy().since(), Instant.now()) : Duration.ZERO);
	}

	private void registerRunning() {
		Gauge
			.builder("backpressure.stuck", this.queue,
					(source) -> source.runningTasks().stream().filter(RunningTask::stuck).count())
			.description("Tasks that have run far longer than their kind does")
			.tags(this.tags)
			.register(this.registry);
		TimeGauge.builder("backpressure.oldest.running.age", this.queue, TimeUnit.MILLISECONDS,
				(source) -> source.runningTasks().stream().findFirst().map((task) -> task.age().toMillis()).orElse(0L))
			.description("How long the oldest running task has run")
			.tags(this.tags)
			.register(this.registry);
	}

	private void registerCounts() {
		counter("submitted", "All submissions, refused ones included", QueueSnapshot::submitted);
		counter("blocked", "Submissions that had to wait for room", QueueSnapshot::blocked);
		counter("blocked.time", "The time that producers have waited for room",
				(s) -> s.blockedTime().toMillis() / 1e3);
		for (Outcome outcome : Outcome.values()) {
			counter("outcomes", "Submissions that have ended", (s) -> s.count(outcome), "outcome", outcome.label());
		}
		for (RefusalReason reason : RefusalReason.values()) {
			counter("refusals", "Work that was refused or discarded", (s) -> s.count(reason), "reason", reason.label());
		}
	}

	private void registerTimers() {
		Timer wait = timer("wait", "The time from submission to start");
		Timer run = timer("run", "The time from start to end");
		this.queue.addTimingListener((waitNanos, runNanos) -> {
			wait.record(waitNanos, TimeUnit.NANOSECONDS);
			run.record(runNanos, TimeUnit.NANOSECONDS);
		});
	}

	private void registerGate() {
		counter("would.hold", "Tasks that an observe-only gate would have held", (s) -> admission(s).wouldHaveHeld());
		gauge("paused", "Running tasks that are paused at a checkpoint", (s) -> admission(s).paused());
		counter("paused.time", "The time that tasks have been paused at checkpoints",
				(s) -> admission(s).pausedTime().toMillis() / 1e3);
		for (String resource : this.queue.settings().thresholds().keySet()) {
			gauge("threshold", "The load up to which work starts",
					(s) -> s.settings().thresholds().getOrDefault(resource, Double.NaN), "resource", resource);
			gauge("predicted", "The load expected from the work that has started",
					(s) -> admission(s).predicted().getOrDefault(resource, Double.NaN), "resource", resource);
			gauge("held.by", "1 while the resource holds the head",
					(s) -> flag(s.heldBy() != null && s.heldBy().resource().equals(resource)), "resource", resource);
		}
	}

	private void gauge(String name, String description, ToDoubleFunction<QueueSnapshot> value, String... tags) {
		Gauge.builder("backpressure." + name, this.snapshot, SharedSnapshot.reader(value))
			.description(description)
			.tags(this.tags.and(tags))
			.register(this.registry);
	}

	private void age(String name, String description, Function<QueueSnapshot, Duration> value) {
		TimeGauge
			.builder("backpressure." + name, this.snapshot, TimeUnit.MILLISECONDS,
					SharedSnapshot.reader((s) -> value.apply(s).toMillis()))
			.description(description)
			.tags(this.tags)
			.register(this.registry);
	}

	private void counter(String name, String description, ToDoubleFunction<QueueSnapshot> value, String... tags) {
		FunctionCounter.builder("backpressure." + name, this.snapshot, SharedSnapshot.reader(value))
			.description(description)
			.baseUnit(name.endsWith(".time") ? "seconds" : null)
			.tags(this.tags.and(tags))
			.register(this.registry);
	}

	private Timer timer(String name, String description) {
		return Timer.builder("backpressure." + name).description(description).tags(this.tags).register(this.registry);
	}

	private static AdmissionSnapshot admission(QueueSnapshot snapshot) {
		return Objects.requireNonNull(snapshot.admission());
	}

	private static int flag(boolean condition) {
		return condition ? 1 : 0;
	}

}
