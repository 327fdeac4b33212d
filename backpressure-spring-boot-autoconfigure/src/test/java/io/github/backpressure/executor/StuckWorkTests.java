package io.github.backpressure.executor;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RunningTask;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class StuckWorkTests {

	private static final TaskProfile CALL = new TaskProfile("call", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private void hang(BackpressureExecutor executor) throws InterruptedException {
		CountDownLatch started = new CountDownLatch(1);
		executor.submit(() -> {
			started.countDown();
			return this.executors.awaitRelease();
		}, CALL);
		assertThat(started.await(30, TimeUnit.SECONDS)).isTrue();
	}

	@ParameterizedTest
	@CsvSource({ "PT0.1S, PT5S", "PT2H, PT20H", ", PT1M" })
	void aTaskIsStuckOnceItHasRunFarLongerThanItsKindDoes(Duration usual, Duration limit) throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic(), this.machine);
		if (usual != null) {
			executor.submit(() -> this.machine.advance(usual), CALL).get();
		}
		hang(executor);
		this.machine.advance(limit.minusMillis(1));
		hang(executor);
		assertThat(executor.queue().runningTasks()).hasSize(2).noneMatch(RunningTask::stuck);
		this.machine.advance(Duration.ofMillis(1));
		assertThat(executor.queue().runningTasks()).containsExactly(new RunningTask("call", limit, true),
				new RunningTask("call", Duration.ofMillis(1), false));
	}

	@Test
	void aHangAmidTinyTasksShowsUnderItsOwnKindAndEveryTaskIsCounted() {
		// On a stopped clock every task is tiny.
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().maxConcurrency(1), this.machine);
		Semaphore answer = new Semaphore(0);
		Runnable tiny = Thread::onSpinWait;
		Runnable hung = answer::acquireUninterruptibly;
		executor.queue().pause();
		IntStream.range(0, 5000).forEach((i) -> executor.execute((i == 4000) ? hung : tiny));
		executor.queue().resume();
		eventually(() -> assertThat(answer.hasQueuedThreads()).isTrue());
		this.machine.advance(Duration.ofMinutes(2));
		List<RunningTask> running = executor.queue().runningTasks();
		answer.release();
		assertThat(running).containsExactly(new RunningTask(hung.getClass().getName(), Duration.ofMinutes(2), true));
		eventually(() -> assertThat(executor.queue().outcomesByKind()).isEqualTo(Map.of(tiny.getClass().getName(),
				Map.of(Outcome.COMPLETED, 4999L), hung.getClass().getName(), Map.of(Outcome.COMPLETED, 1L))));
	}

	@Test
	void kindsPastTheBoundOfTheTableAreCountedTogether() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic());
		IntStream.range(0, 600).forEach((i) -> executor.submit(() -> i, new TaskProfile("kind" + i, 0, null)));
		executor.close();
		assertThat(executor.queue().outcomesByKind()).hasSize(513)
			.containsEntry("(others)", Map.of(Outcome.COMPLETED, 88L));
	}

}
