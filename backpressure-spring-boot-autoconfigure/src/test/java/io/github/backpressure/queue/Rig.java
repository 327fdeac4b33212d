package io.github.backpressure.queue;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.constraint.TaskTracker;
import io.github.backpressure.resource.ResourceSampler;

/** A gate that a test opens and shuts, and the consumers that it starts. */
final class Rig implements AfterEachCallback {

	final TaskTracker tracker = TaskTracker.create();

	final AtomicInteger judgements = new AtomicInteger();

	final List<Thread> threads = new CopyOnWriteArrayList<>();

	volatile Predicate<TaskProfile> allows = (profile) -> true;

	/** Samples only when told to. */
	final ResourceSampler sampler;

	Rig() {
		this(0);
	}

	Rig(double db) {
		this.sampler = ResourceSampler.builder()
			.monitor("db", () -> Map.of("db", db))
			.monitorExecutor(Runnable::run)
			.build();
		this.sampler.sample();
	}

	static ConditionFactory await() {
		return Awaitility.await()
			.dontCatchUncaughtExceptions()
			.pollInterval(Duration.ofMillis(2))
			.atMost(Duration.ofSeconds(30));
	}

	/** Starts a queue with the default strategy, and no threshold. */
	ResourceConstrainingQueue.Builder predictive() {
		return ResourceConstrainingQueue.builder()
			.admission(Admission.builder(this.sampler).tracker(this.tracker).build())
			.noThreshold("cpu")
			.noThreshold("heap")
			.noThreshold("connections");
	}

	/** Starts a queue that follows {@link #allows}. */
	ResourceConstrainingQueue.Builder switched() {
		return predictive().minConcurrency(0).strategy("switch", (context) -> (head, conditions) -> {
			this.judgements.incrementAndGet();
			return this.allows.test(head.profile()) ? null : new Objection("db", "switch", 1, 0.5, Duration.ofDays(1));
		});
	}

	void shut() {
		this.allows = (profile) -> false;
	}

	void open() {
		this.allows = (profile) -> true;
	}

	int running() {
		return this.tracker.running().size();
	}

	<V> FutureTask<V> start(Callable<V> work) {
		FutureTask<V> result = new FutureTask<>(work);
		Thread thread = new Thread(result);
		this.threads.add(thread);
		thread.start();
		return result;
	}

	long threadsIn(Thread.State state) {
		return this.threads.stream().filter((thread) -> thread.getState() == state).count();
	}

	void awaitParked(int threads) {
		await().until(() -> threadsIn(Thread.State.WAITING) + threadsIn(Thread.State.TIMED_WAITING) == threads);
	}

	@Override
	public void afterEach(ExtensionContext context) throws InterruptedException {
		this.threads.forEach(Thread::interrupt);
		for (Thread thread : this.threads) {
			thread.join();
		}
	}

}
