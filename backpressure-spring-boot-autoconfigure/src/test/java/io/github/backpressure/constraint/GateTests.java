package io.github.backpressure.constraint;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import io.github.backpressure.QueueSettings;
import io.github.backpressure.executor.StoppedMachine;
import io.github.backpressure.resource.Machine.Activity;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** What a gate learns from tasks that it sees wait, on a virtual clock. */
class GateTests {

	private static final TaskProfile FETCH = new TaskProfile("fetch", 0, null);

	private static final long MEGABYTE = 1 << 20;

	private final StoppedMachine machine = new StoppedMachine();

	private final Roster roster = new Roster(List.of());

	private final Gate gate = Admission.builder(ResourceSampler.builder().machine(this.machine).build())
		.tracker(this.roster)
		.build()
		.gate("queue", QueueSettings.resourceConstraining().build(), "predictive", ConstraintStrategies.predictive());

	@Test
	void whatIsHeldThroughASecondWaitIsLate() {
		TrackedTask task = waitAndAllocate();
		look();
		this.gate.finish(task);
		assertThat(task.kind.lateBytes).isEqualTo(MEGABYTE);
	}

	@Test
	void waitingToReportItsEndIsNoSecondWait() {
		TrackedTask task = waitAndAllocate();
		CompletableFuture<Void> finished = new CompletableFuture<>();
		Thread worker = new Thread(() -> {
			this.gate.finish(task);
			finished.complete(null);
		});
		synchronized (this.roster.lock) {
			worker.start();
			while (worker.getState() != Thread.State.BLOCKED) {
				Thread.yield();
			}
			look();
		}
		finished.join();
		assertThat(task.kind.bytes).isEqualTo(MEGABYTE);
		assertThat(task.kind.lateBytes).isZero();
	}

	@Test
	void aVirtualTaskThatAllocatesBeforeItWaitsIsNotLate() {
		this.machine.useVirtualThreads();
		TrackedTask task = start(FETCH);
		this.machine.allocate(MEGABYTE);
		look();
		this.machine.allocate(100);
		this.gate.finish(task);
		assertThat(task.kind.bytes).isEqualTo(MEGABYTE + 100);
		assertThat(task.kind.lateBytes).isZero();
	}

	@Test
	void aVirtualTaskThatAllocatesAfterItWaitsIsLateEvenBesideAFreshOneOfAnotherKind() {
		this.machine.useVirtualThreads();
		TrackedTask task = start(FETCH);
		look();
		start(new TaskProfile("compute", 0, null));
		this.machine.setActivity(Activity.RUNNING);
		this.machine.allocate(2 * MEGABYTE);
		this.gate.finish(task);
		assertThat(task.kind.lateBytes).isEqualTo(MEGABYTE);
	}

	@Test
	void permitsOfTasksThatHaveNotBegunDoNotFillAWindow() {
		List<TrackedTask> first = Stream.generate(() -> this.gate.acquire(FETCH)).limit(16).toList();
		first.forEach(this.gate::start);
		first.forEach(this.gate::finish);
		List<TrackedTask> burst = Stream.generate(() -> this.gate.acquire(FETCH)).limit(32).toList();
		burst.forEach(this.gate::start);
		assertThat(burst.get(0).seat).isNull();
		assertThat(burst.get(31).seat).isNotNull();
		burst.forEach(this.gate::abandon);
		assertThat(burst.get(0).kind.begun).hasValue(0);
	}

	private TrackedTask start(TaskProfile profile) {
		TrackedTask task = this.gate.acquire(profile);
		this.gate.start(task);
		return task;
	}

	private TrackedTask waitAndAllocate() {
		TrackedTask task = start(FETCH);
		look();
		this.machine.allocate(MEGABYTE);
		return task;
	}

	private void look() {
		this.machine.advance(Duration.ofMillis(10));
		this.gate.snapshot();
	}

}
