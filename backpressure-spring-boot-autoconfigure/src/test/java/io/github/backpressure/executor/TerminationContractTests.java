package io.github.backpressure.executor;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.github.backpressure.QueueType;
import io.github.backpressure.RefusalReason;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/** The methods that end an {@link ExecutorService}, as their Javadoc has them. */
class TerminationContractTests extends Contract {

	@ParameterizedTest
	@EnumSource
	void anIdleExecutorIsNotTerminatedUntilItIsShutDown(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		assertThat(executor.isShutdown()).isFalse();
		assertThat(executor.isTerminated()).isFalse();
		assertThat(executor.awaitTermination(1, TimeUnit.MILLISECONDS)).isFalse();
		executor.shutdown();
		assertThat(executor.awaitTermination(0, TimeUnit.SECONDS)).isTrue();
	}

	@ParameterizedTest
	@EnumSource
	void shutdownFinishesAcceptedTasksWithoutWaitingAndRejectsNewOnes(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		Future<?> running = executor.submit(this::block);
		executor.execute(this::count);
		executor.shutdown();
		executor.shutdown();
		assertThat(executor.isShutdown()).isTrue();
		assertThat(executor.isTerminated()).isFalse();
		assertThat(reasonOf(() -> executor.execute(this::count))).isEqualTo(RefusalReason.CLOSED);
		assertThat(reasonOf(() -> executor.submit(this::count))).isEqualTo(RefusalReason.CLOSED);
		assertThat(reasonOf(() -> executor.invokeAll(List.of(this::count)))).isEqualTo(RefusalReason.CLOSED);
		assertThat(reasonOf(() -> executor.invokeAny(List.of(this::count)))).isEqualTo(RefusalReason.CLOSED);
		this.executors.release();
		assertThat(executor.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS)).isTrue();
		assertThat(running).isDone();
		assertThat(this.runs).hasValue(1);
		assertThat(this.interrupted.getCount()).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void shutdownNowInterruptsRunningTasksAndHandsBackTheOthersInOrder(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		executor.execute(this::block);
		this.started.await();
		Runnable plain = this::count;
		executor.execute(plain);
		executor.submit(this::count).cancel(false);
		Future<?> queued = executor.submit(this::count);
		List<Runnable> unstarted = executor.shutdownNow();
		assertThat(unstarted).hasSize(2).first().isSameAs(plain);
		assertThat(executor.shutdownNow()).isEmpty();
		assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
		assertThat(this.interrupted.getCount()).isZero();
		assertThat(reasonOf(queued::get)).isEqualTo(RefusalReason.ABORTED);
		assertThat(this.runs).hasValue(0);
		unstarted.forEach(Runnable::run);
		assertThat(this.runs).hasValue(2);
	}

	@ParameterizedTest
	@EnumSource
	void aTaskThatIgnoresItsInterruptDelaysTermination(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		executor.submit(() -> block() + block());
		this.started.await();
		executor.shutdown();
		executor.shutdownNow();
		this.interrupted.await();
		assertThat(executor.awaitTermination(5, TimeUnit.MILLISECONDS)).isFalse();
		this.executors.release();
		assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
	}

	@ParameterizedTest
	@EnumSource
	void awaitTerminationCanBeInterrupted(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		executor.submit(this::block);
		executor.shutdown();
		assertThat(executor.awaitTermination(Long.MIN_VALUE, TimeUnit.DAYS)).isFalse();
		Future<?> wait = interruptDuring(() -> executor.awaitTermination(1, TimeUnit.MINUTES));
		assertThat(catchThrowable(wait::get)).hasCauseInstanceOf(InterruptedException.class);
	}

	@ParameterizedTest
	@EnumSource
	void terminationIsFinal(QueueType type) throws Exception {
		// A worker that was started for a cancelled task still comes to look for it.
		for (int round = 0; round < 100; round++) {
			ExecutorService executor = executor(type, 1);
			executor.submit(this::count).cancel(false);
			executor.shutdown();
			assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
			assertThat(IntStream.range(0, 10_000).allMatch((look) -> executor.isTerminated())).isTrue();
		}
	}

	@ParameterizedTest
	@EnumSource
	void closeWaitsForAcceptedTasksAndMayBeRepeated(QueueType type) {
		BackpressureExecutor executor = executor(type, 1);
		executor.submit(() -> {
			eventually(() -> assertThat(executor.isShutdown()).isTrue());
			return count();
		});
		executor.execute(this::count);
		executor.close();
		assertThat(executor.isTerminated()).isTrue();
		executor.close();
		assertThat(this.runs).hasValue(2);
	}

	@ParameterizedTest
	@EnumSource
	void anInterruptedCloseStopsAllTasksAndKeepsTheInterrupt(QueueType type) throws Exception {
		BackpressureExecutor executor = executor(type, 1);
		executor.submit(this::block);
		executor.execute(this::count);
		Future<?> stillInterrupted = interruptDuring(() -> {
			executor.close();
			return Thread.interrupted();
		});
		assertThat(stillInterrupted.get()).isEqualTo(true);
		this.interrupted.await();
		assertThat(this.runs).hasValue(0);
	}

}
