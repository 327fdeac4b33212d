package io.github.backpressure.executor;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.backpressure.QueueType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.catchThrowable;

/** {@code execute}, {@code submit} and {@link Future}, as their Javadoc has them. */
class SubmitContractTests extends Contract {

	@ParameterizedTest
	@EnumSource
	void executeRunsTheTaskOnAnotherThread(QueueType type) throws Exception {
		CompletableFuture<Thread> thread = new CompletableFuture<>();
		executor(type, 1).execute(() -> thread.complete(Thread.currentThread()));
		assertThat(thread.get()).isNotSameAs(Thread.currentThread());
	}

	@ParameterizedTest
	@EnumSource
	void eachFormOfSubmitGivesItsResult(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		Runnable task = this::count;
		assertThat(executor.submit(task).get()).isNull();
		assertThat(executor.submit(task, "given").get()).isEqualTo("given");
		assertThat(executor.submit(this::count).get()).isEqualTo(3);
	}

	@ParameterizedTest
	@EnumSource
	void aNullTaskIsRefusedUncounted(QueueType type) {
		BackpressureExecutor executor = executor(type, 1);
		assertThatNullPointerException().isThrownBy(() -> executor.execute(null));
		assertThatNullPointerException().isThrownBy(() -> executor.submit((Runnable) null));
		assertThatNullPointerException().isThrownBy(() -> executor.submit(null, "given"));
		assertThatNullPointerException().isThrownBy(() -> executor.submit((Callable<?>) null));
		assertThat(executor.queue().snapshot().submitted()).isZero();
	}

	@ParameterizedTest
	@EnumSource
	void aTaskThatCannotBeAcceptedIsRejected(QueueType type) {
		ExecutorService executor = executor(type, 1);
		for (int i = 0; i < 8; i++) {
			executor.submit(this::block);
		}
		assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> executor.execute(this::count));
		assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> executor.submit(this::count));
	}

	@ParameterizedTest
	@EnumSource
	void whateverATaskThrowsIsTheCauseOfAnExecutionException(QueueType type) {
		ExecutorService executor = executor(type, 1);
		for (Exception failure : List.of(new Exception(), new InterruptedException(), new CancellationException(),
				new CompletionException(new Exception()))) {
			Future<?> future = executor.submit(() -> {
				throw failure;
			});
			assertThatExceptionOfType(ExecutionException.class).isThrownBy(future::get).havingCause().isSameAs(failure);
			assertThat(future.isCancelled()).isFalse();
		}
	}

	@ParameterizedTest
	@EnumSource
	void aWaitForAResultTimesOutOrIsInterruptedAndLeavesTheTaskAlone(QueueType type) throws Exception {
		Future<?> future = executor(type, 1).submit(this::block);
		assertThatExceptionOfType(TimeoutException.class).isThrownBy(() -> future.get(1, TimeUnit.MILLISECONDS));
		assertThat(catchThrowable(interruptDuring(future::get)::get)).hasCauseInstanceOf(InterruptedException.class);
		this.executors.release();
		assertThat(future.get()).isEqualTo(-1);
	}

	@ParameterizedTest
	@EnumSource
	void aTaskCancelledBeforeItStartsNeverRuns(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		executor.submit(this::block);
		Future<?> future = executor.submit(this::count);
		assertThat(future.cancel(false)).isTrue();
		assertThat(future).isCancelled().isDone();
		assertThatExceptionOfType(CancellationException.class).isThrownBy(future::get);
		this.executors.release();
		assertThat(executor.submit(this::count).get()).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void cancelInterruptsOnlyWhenAskedAndOnlyItsOwnTask(QueueType type) throws Exception {
		BackpressureExecutor executor = executor(type, 2);
		Future<?> spared = executor.submit(this::block);
		this.started.await();
		assertThat(spared.cancel(false)).isTrue();
		Future<?> struck = this.executors.hold(executor);
		Future<Boolean> next = executor.submit(() -> Thread.currentThread().isInterrupted());
		assertThat(struck.cancel(true)).isTrue();
		assertThat(next.get()).isFalse();
		this.executors.release();
		executor.close();
		assertThat(this.interrupted.getCount()).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void cancellingAFinishedTaskChangesNothing(QueueType type) throws Exception {
		Future<Integer> future = executor(type, 1).submit(this::count);
		future.get();
		assertThat(future.cancel(true)).isFalse();
		assertThat(future.get()).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void theJdksOwnClientsCanUseIt(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(executor);
		service.submit(this::count);
		assertThat(service.take().get()).isOne();
		assertThat(CompletableFuture.supplyAsync(this::count, executor).thenApplyAsync((n) -> -n, executor).get())
			.isEqualTo(-2);
	}

}
