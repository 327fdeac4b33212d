package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import io.github.backpressure.Checkpoints;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.Load;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.resource.ResourceSampler;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/** How a task that is paused at a checkpoint goes on or ends, on real threads. */
class PauseTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final CompletableFuture<Boolean> release = new CompletableFuture<>();

	private final CompletableFuture<String> ending = new CompletableFuture<>();

	private CompletableFuture<?> large;

	/**
	 * Returns an executor whose first task has declared the whole heap, and ignores
	 * interrupts.
	 */
	private BackpressureExecutor full() {
		BackpressureExecutor executor = this.executors.create(
				QueueSettings.resourceConstraining().minConcurrency(2).shutdownTimeout(Duration.ofMillis(1)),
				(builder) -> builder
					.admission(Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build()));
		this.large = executor.submit(() -> this.release.join(),
				new TaskProfile("large", 0, Load.NONE.withHeapBytes(this.machine.maxHeap())));
		eventually(() -> assertThat(this.release.getNumberOfDependents()).isOne());
		return executor;
	}

	private Future<?> pauseOne(BackpressureExecutor executor) {
		Future<?> future = executor.submit(() -> {
			try {
				this.ending.complete(Checkpoints.await(() -> "went on"));
			}
			catch (CancellationException ex) {
				this.ending.complete("interrupted: " + Thread.currentThread().isInterrupted());
			}
		});
		eventually(() -> assertThat(executor.queue().snapshot().admission().paused()).isOne());
		return future;
	}

	@Test
	void itGoesOnWhenThereIsRoom() {
		pauseOne(full());
		this.release.complete(true);
		assertThat(this.ending.join()).isEqualTo("went on");
	}

	@Test
	void itsPauseDoesNotCountTowardTheTimeout() {
		BackpressureExecutor executor = full();
		Future<?> paused = pauseOne(executor);
		this.machine.advance(Duration.ofMillis(10));
		executor.queue().reconfigure((settings) -> settings.timeout(Duration.ofMillis(5)));
		eventually(() -> assertThat(this.large).isCompletedExceptionally());
		this.release.complete(true);
		assertThat(this.ending.join()).isEqualTo("went on");
		assertThat(paused).succeedsWithin(Duration.ofSeconds(30));
	}

	@Test
	void cancellingItEndsThePause() {
		BackpressureExecutor executor = full();
		pauseOne(executor).cancel(true);
		assertThat(this.ending.join()).isEqualTo("interrupted: true");
		assertThat(executor.queue().snapshot().admission().paused()).isZero();
		this.release.complete(true);
	}

	@Test
	void aShutdownThatRunsOutOfTimeEndsThePause() {
		BackpressureExecutor executor = full();
		pauseOne(executor);
		executor.close();
		assertThat(this.ending.join()).isEqualTo("interrupted: true");
		this.release.complete(true);
	}

	@Test
	void aCallThatFailsIsNotPaused() throws Exception {
		full().submit(() -> assertThatIllegalStateException().isThrownBy(() -> Checkpoints.await(() -> {
			throw new IllegalStateException();
		}))).get();
		this.release.complete(true);
	}

	@Test
	void onAnyOtherThreadACheckpointOnlyMakesItsCall() {
		Checkpoints.pass();
		assertThat(Checkpoints.await(() -> "result")).isEqualTo("result");
	}

}
