package io.github.backpressure.executor;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.catchThrowable;

/** {@code invokeAll} and {@code invokeAny}, as their Javadoc has them. */
class InvokeContractTests extends Contract {

	@ParameterizedTest
	@EnumSource
	void invokeAllReturnsFinishedFuturesInTheOrderGiven(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 2);
		List<Callable<Integer>> tasks = List.of(() -> 1, this::fail, () -> 3);
		for (List<Future<Integer>> futures : List.of(executor.invokeAll(tasks),
				executor.invokeAll(tasks, 1, TimeUnit.MINUTES))) {
			assertThat(futures).hasSize(3).allMatch(Future::isDone);
			assertThat(futures.get(0).get()).isOne();
			assertThat(catchThrowable(futures.get(1)::get)).hasCauseInstanceOf(ArithmeticException.class);
			assertThat(futures.get(2).get()).isEqualTo(3);
		}
	}

	@ParameterizedTest
	@EnumSource
	void invokeAllCancelsWhatIsUnfinishedAtTheTimeout(QueueType type) throws Exception {
		BackpressureExecutor executor = executor(type, 1);
		List<Callable<Integer>> tasks = List.of(this::block, this::count);
		for (long timeout : new long[] { Long.MIN_VALUE, 0, 20 }) {
			assertThat(executor.invokeAll(tasks, timeout, TimeUnit.MILLISECONDS)).hasSize(2)
				.allMatch(Future::isCancelled);
		}
		eventually(() -> assertThat(executor.queue().usage().used()).isZero());
		assertThat(this.runs).hasValue(0);
	}

	@ParameterizedTest
	@EnumSource
	void invokeAnyReturnsASuccessAndCancelsTheRest(QueueType type) throws Exception {
		Callable<Integer> success = () -> {
			this.started.await();
			return 7;
		};
		assertThat(executor(type, 3).<Integer>invokeAny(List.of(this::fail, this::block, success))).isEqualTo(7);
		this.interrupted.await();
	}

	@ParameterizedTest
	@EnumSource
	void invokeAnyFailsWhenNoTaskSucceeds(QueueType type) {
		ExecutorService executor = executor(type, 2);
		List<Callable<Integer>> tasks = List.of(this::fail, this::fail);
		assertThatExceptionOfType(ExecutionException.class).isThrownBy(() -> executor.invokeAny(tasks))
			.withCauseInstanceOf(ArithmeticException.class);
		assertThatExceptionOfType(ExecutionException.class)
			.isThrownBy(() -> executor.invokeAny(tasks, 1, TimeUnit.MINUTES));
	}

	@ParameterizedTest
	@EnumSource
	void invokeAnyTimesOutAndCancels(QueueType type) {
		BackpressureExecutor executor = executor(type, 1);
		assertThatExceptionOfType(TimeoutException.class)
			.isThrownBy(() -> executor.invokeAny(List.of(this::block, this::block), 20, TimeUnit.MILLISECONDS));
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.CANCELLED)).isEqualTo(2));
	}

	@ParameterizedTest
	@EnumSource
	void noTasksAreNothingToInvokeAllAndAnErrorToInvokeAny(QueueType type) throws Exception {
		ExecutorService executor = executor(type, 1);
		assertThat(executor.invokeAll(List.of())).isEmpty();
		assertThat(executor.invokeAll(List.of(), 1, TimeUnit.MINUTES)).isEmpty();
		assertThatIllegalArgumentException().isThrownBy(() -> executor.invokeAny(List.of()));
		assertThatIllegalArgumentException().isThrownBy(() -> executor.invokeAny(List.of(), 1, TimeUnit.MINUTES));
	}

	@ParameterizedTest
	@EnumSource
	void aNullIsRefusedBeforeAnyTaskIsSubmitted(Form form) {
		BackpressureExecutor executor = executor(QueueType.ELASTIC, 1);
		assertThatNullPointerException().isThrownBy(() -> form.invoke(executor, null));
		assertThatNullPointerException().isThrownBy(() -> form.invoke(executor, Arrays.asList(this::count, null)));
		assertThatNullPointerException().isThrownBy(() -> executor.invokeAll(List.of(this::count), 1, null));
		assertThatNullPointerException().isThrownBy(() -> executor.invokeAny(List.of(this::count), 1, null));
		assertThat(executor.queue().snapshot().submitted()).isZero();
	}

	@ParameterizedTest
	@EnumSource
	void anInterruptedCallerCancelsItsTasks(Form form) throws Exception {
		BackpressureExecutor executor = executor(QueueType.ELASTIC, 1);
		Future<?> call = interruptDuring(() -> form.invoke(executor, List.of(this::block, this::count)));
		assertThat(catchThrowable(call::get)).hasCauseInstanceOf(InterruptedException.class);
		this.interrupted.await();
		executor.close();
		assertThat(this.runs).hasValue(0);
	}

	@ParameterizedTest
	@EnumSource
	void aRejectedTaskCancelsThoseBeforeIt(Form form) {
		BackpressureExecutor executor = executor(QueueType.ELASTIC, 1);
		assertThatExceptionOfType(RejectedExecutionException.class)
			.isThrownBy(() -> form.invoke(executor, Collections.nCopies(9, this::block)));
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.CANCELLED)).isEqualTo(8));
	}

	@ParameterizedTest
	@EnumSource
	void shutdownNowReleasesTheCaller(Form form) {
		BackpressureExecutor executor = executor(QueueType.ELASTIC, 1);
		executor.queue().pause();
		FutureTask<?> call = new FutureTask<>(() -> form.invoke(executor, List.of(this::count, this::count)));
		new Thread(call).start();
		eventually(() -> assertThat(executor.queue().usage().used()).isEqualTo(2));
		executor.shutdownNow();
		eventually(() -> assertThat(call.isDone()).isTrue());
		assertThat(this.runs).hasValue(0);
	}

	@ParameterizedTest
	@EnumSource
	void aTaskMayInvokeOnItsOwnOnlyPlace(Form form) throws Exception {
		ExecutorService executor = executor(QueueType.ELASTIC, 1);
		executor.submit(() -> form.invoke(executor, List.of(this::fail, this::count))).get();
		assertThat(this.runs).hasValue(1);
	}

	enum Form {

		ALL, ALL_TIMED, ANY, ANY_TIMED;

		Object invoke(ExecutorService executor, List<Callable<Integer>> tasks) throws Exception {
			return switch (this) {
				case ALL -> executor.invokeAll(tasks);
				case ALL_TIMED -> executor.invokeAll(tasks, 1, TimeUnit.MINUTES);
				case ANY -> executor.invokeAny(tasks);
				case ANY_TIMED -> executor.invokeAny(tasks, 1, TimeUnit.MINUTES);
			};
		}

	}

}
