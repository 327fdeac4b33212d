package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

class DeadlineTests {

	private static final TaskProfile SLOW = new TaskProfile("slow", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private BackpressureExecutor create(boolean gated) {
		Admission admission = Admission.builder(ResourceSampler.builder().machine(this.machine).build()).build();
		return this.executors
			.create((gated ? QueueSettings.resourceConstraining() : QueueSettings.elastic()).maxConcurrency(1)
				.deadline(Duration.ofSeconds(10)), (builder) -> builder.admission(admission));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void lateWorkExpiresWhileEveryWorkerIsHeldButPlainTasksDoNot(boolean gated) throws Exception {
		BackpressureExecutor executor = create(gated);
		this.executors.hold(executor);
		CompletableFuture<String> hidden = CompletableFuture.supplyAsync(() -> "ran", executor);
		Future<String> late = executor.submit(() -> "ran");
		this.machine.advance(Duration.ofSeconds(11));
		assertThat(reasonOf(late::get)).isEqualTo(RefusalReason.EXPIRED);
		assertThat(executor.queue().usage().used()).isEqualTo(2);
		this.executors.release();
		assertThat(hidden.get()).isEqualTo("ran");
		assertThat(executor.queue().snapshot().count(Outcome.EXPIRED)).isOne();
	}

	@Test
	void workThatCanStillEndInTimeRuns() throws Exception {
		BackpressureExecutor executor = create(false);
		this.executors.hold(executor);
		Future<String> waiting = executor.submit(() -> "ran", SLOW);
		this.machine.advance(Duration.ofSeconds(9));
		this.executors.release();
		assertThat(waiting.get()).isEqualTo("ran");
	}

	@Test
	void aKindsRunTimeShortensItsWaitButNeverBarsIt() throws Exception {
		BackpressureExecutor executor = create(false);
		executor.submit(() -> this.machine.advance(Duration.ofSeconds(60)), SLOW).get();
		Semaphore leave = new Semaphore(0);
		Future<?> blocker = executor.submit(() -> leave.acquireUninterruptibly());
		eventually(() -> assertThat(leave.hasQueuedThreads()).isTrue());
		Future<String> hopeless = executor.submit(() -> "ran", SLOW);
		this.machine.advance(Duration.ofSeconds(2));
		assertThat(reasonOf(hopeless::get)).isEqualTo(RefusalReason.EXPIRED);
		leave.release();
		blocker.get();
		assertThat(executor.submit(() -> "ran", SLOW).get()).isEqualTo("ran");
	}

}
