package io.github.backpressure.executor;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.Rate;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.RunningTask;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.internal.checkpoint.GatedTask;
import io.github.backpressure.internal.checkpoint.StoppableTask;
import io.github.backpressure.internal.engine.Entry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static io.github.backpressure.executor.TestExecutors.settingsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class CallQueuedTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final List<String> started = new CopyOnWriteArrayList<>();

	private static QueueSettings.Builder single() {
		return QueueSettings.elastic().maxConcurrency(1);
	}

	private static <T> Future<T> onNewThread(Callable<T> call) {
		FutureTask<T> future = new FutureTask<>(call);
		new Thread(future).start();
		return future;
	}

	/** Starts a caller, and waits until it is in the backlog. */
	private Future<?> waitingCaller(BackpressureExecutor executor, String name) {
		FutureTask<?> future = new FutureTask<>(() -> executor.callQueued(() -> this.started.add(name)));
		Thread thread = new Thread(future);
		thread.start();
		eventually(() -> assertThat(LockSupport.getBlocker(thread)).isInstanceOf(Entry.class));
		return future;
	}

	@ParameterizedTest
	@EnumSource
	void theCallerRunsTheTaskAndItCountsLikeAnyOther(QueueType type) throws Exception {
		BackpressureExecutor executor = this.executors.create(settingsOf(type));
		assertThat(executor.callQueued(() -> {
			assertThat(executor.queue().runningTasks()).map(RunningTask::kind).containsExactly("report");
			assertThat(executor.queue().snapshot().running()).isOne();
			assertThat(GatedTask.current() != null).isEqualTo(type == QueueType.RESOURCE_CONSTRAINING);
			return Thread.currentThread();
		}, new TaskProfile("report", 0, null))).isSameAs(Thread.currentThread());
		IOException failure = new IOException();
		assertThatThrownBy(() -> executor.callQueued(() -> {
			throw failure;
		}, new TaskProfile("report", 0, null))).isSameAs(failure);
		assertThat(executor.queue().outcomesByKind())
			.isEqualTo(Map.of("report", Map.of(Outcome.COMPLETED, 1L, Outcome.FAILED, 1L)));
		assertThat(executor.queue().snapshot().threads()).isZero();
		assertThat(GatedTask.current()).isNull();
		assertThat(StoppableTask.current()).isNull();
	}

	@ParameterizedTest
	@EnumSource
	void aCallFromADependentStageIsATaskOfItsOwn(QueueType type) throws Exception {
		BackpressureExecutor executor = this.executors.create(settingsOf(type).maxConcurrency(1));
		this.executors.hold(executor);
		Future<Long> rendered = executor.submit(() -> "page", new TaskProfile("fetch", 0, null)).thenApply((page) -> {
			assertThatNoException()
				.isThrownBy(() -> executor.callQueued(() -> page, new TaskProfile("render", 0, null)));
			return executor.queue().outcomesByKind().get("render").get(Outcome.COMPLETED);
		});
		this.executors.release();
		assertThat(rendered.get(30, TimeUnit.SECONDS)).isOne();
	}

	@Test
	void callersAndSubmittedTasksKeepOneOrder() throws Exception {
		BackpressureExecutor executor = this.executors.create(single());
		this.executors.hold(executor);
		waitingCaller(executor, "a");
		executor.execute(() -> this.started.add("b"));
		waitingCaller(executor, "c");
		Future<?> last = waitingCaller(executor, "d");
		assertThat(executor.queue().snapshot().queued()).isEqualTo(4);
		this.executors.release();
		last.get(30, TimeUnit.SECONDS);
		assertThat(this.started).containsExactly("a", "b", "c", "d");
	}

	@ParameterizedTest
	@EnumSource
	void theBoundHoldsAmongManyCallersAndTinyTasks(QueueType type) throws Exception {
		BackpressureExecutor executor = this.executors.create(settingsOf(type).maxConcurrency(3));
		AtomicInteger running = new AtomicInteger();
		AtomicInteger most = new AtomicInteger();
		Callable<Integer> task = () -> {
			most.accumulateAndGet(running.incrementAndGet(), Math::max);
			return running.decrementAndGet();
		};
		List<Future<?>> callers = IntStream.range(0, 12).<Future<?>>mapToObj((caller) -> onNewThread(() -> {
			for (int i = 0; i < 500; i++) {
				executor.submit(task);
				executor.callQueued(task);
			}
			return null;
		})).toList();
		for (Future<?> caller : callers) {
			caller.get(60, TimeUnit.SECONDS);
		}
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.COMPLETED)).isEqualTo(12_000));
		assertThat(most).hasValueLessThanOrEqualTo(3);
	}

	@Test
	void aCallerWaitsForTheRate() throws Exception {
		BackpressureExecutor executor = this.executors.create(single().rate(Rate.parse("1/m")), this.machine);
		executor.callQueued(() -> this.started.add("first"));
		Future<?> second = waitingCaller(executor, "second");
		assertThat(executor.queue().snapshot().heldBy().resource()).isEqualTo("rate");
		this.machine.advance(Duration.ofSeconds(61));
		second.get(30, TimeUnit.SECONDS);
	}

	@Test
	void anInterruptEndsTheWaitAndStaysSet() throws Exception {
		BackpressureExecutor executor = this.executors.create(single());
		this.executors.hold(executor);
		Thread caller = Thread.currentThread();
		onNewThread(() -> {
			eventually(() -> assertThat(LockSupport.getBlocker(caller)).isInstanceOf(Entry.class));
			caller.interrupt();
			return null;
		});
		assertThat(reasonOf(() -> executor.callQueued(() -> this.started.add("a"))))
			.isEqualTo(RefusalReason.INTERRUPTED);
		assertThat(Thread.interrupted()).isTrue();
		assertThat(executor.queue().snapshot().queued()).isZero();
	}

	@Test
	void anInterruptDuringTheTaskStaysSet() throws Exception {
		this.executors.create(single()).callQueued(Executors.callable(Thread.currentThread()::interrupt));
		assertThat(Thread.interrupted()).isTrue();
	}

	@Test
	void theDeadlineEndsTheWait() throws Exception {
		BackpressureExecutor executor = this.executors.create(single().deadline(Duration.ofSeconds(10)), this.machine);
		this.executors.hold(executor);
		Future<?> caller = waitingCaller(executor, "a");
		this.machine.advance(Duration.ofSeconds(11));
		assertThat(reasonOf(() -> caller.get(30, TimeUnit.SECONDS))).isEqualTo(RefusalReason.EXPIRED);
	}

	@ParameterizedTest
	@EnumSource
	void anyShutdownEndsTheWait(ShutdownMode mode) throws Exception {
		BackpressureExecutor executor = this.executors.create(single().shutdownMode(mode));
		this.executors.hold(executor);
		Future<?> caller = waitingCaller(executor, "a");
		onNewThread(Executors.callable(executor::close));
		assertThat(reasonOf(() -> caller.get(30, TimeUnit.SECONDS)))
			.isEqualTo((mode == ShutdownMode.ABORT) ? RefusalReason.ABORTED : RefusalReason.CLOSED);
		assertThat(this.started).isEmpty();
	}

	@Test
	void shutdownNowInterruptsARunningCallerAndHandsNoWaitingOneBack() {
		BackpressureExecutor executor = this.executors.create(single());
		Future<?> running = onNewThread(() -> executor.callQueued(this.executors::awaitRelease));
		eventually(() -> assertThat(executor.queue().snapshot().running()).isOne());
		Future<?> waiting = waitingCaller(executor, "a");
		assertThat(executor.shutdownNow()).isEmpty();
		assertThat(List.of(running, waiting)).map((caller) -> reasonOf(() -> caller.get(30, TimeUnit.SECONDS)))
			.containsOnly(RefusalReason.ABORTED);
	}

	@Test
	void aTimeoutThrowsAndLeavesNoInterruptBehind() {
		BackpressureExecutor executor = this.executors.create(single().timeout(Duration.ofSeconds(1)), this.machine);
		assertThatThrownBy(() -> executor.callQueued(() -> {
			this.machine.advance(Duration.ofSeconds(2));
			while (!Thread.currentThread().isInterrupted()) {
				LockSupport.park();
			}
			return "late";
		})).isInstanceOf(CompletionException.class).hasCauseInstanceOf(TimeoutException.class);
		assertThat(Thread.interrupted()).isFalse();
		assertThat(executor.queue().snapshot().count(Outcome.TIMED_OUT)).isOne();
	}

	@ParameterizedTest
	@CsvSource({ "REJECT, FULL", "DROP_NEWEST, DROPPED" })
	void aFullExecutorRefusesTheCaller(Overflow overflow, RefusalReason reason) throws Exception {
		BackpressureExecutor executor = this.executors.create(single().capacity(1).overflow(overflow));
		this.executors.hold(executor);
		assertThat(reasonOf(() -> executor.callQueued(() -> "a"))).isEqualTo(reason);
	}

	@Test
	void aNestedCallIsPartOfTheTaskThatHasItsTurn() throws Exception {
		BackpressureExecutor one = this.executors.create(single().capacity(1));
		BackpressureExecutor other = this.executors.create(single().capacity(1));
		assertThat(one.callQueued(() -> other.callQueued(() -> one.callQueued(() -> "inner")))).isEqualTo("inner");
		assertThat(one.submit(() -> one.callQueued(() -> "inner")).get(30, TimeUnit.SECONDS)).isEqualTo("inner");
		assertThat(one.queue().snapshot().submitted()).isEqualTo(2);
	}

	@Test
	void aCallerThatWaitsForItsChildLendsItsPlace() throws Exception {
		BackpressureExecutor executor = this.executors.create(single());
		assertThat(executor.callQueued(() -> executor.submit(() -> "child").get(30, TimeUnit.SECONDS)))
			.isEqualTo("child");
	}

	@ParameterizedTest
	@ValueSource(ints = { 2, 3 })
	void callersInARingOfExecutorsDoNotDeadlock(int size) throws Exception {
		List<BackpressureExecutor> ring = IntStream.range(0, size)
			.mapToObj((i) -> this.executors.create(single()))
			.toList();
		BackpressureExecutor between = this.executors.create(QueueSettings.elastic());
		CyclicBarrier allInside = new CyclicBarrier(size);
		List<Future<String>> callers = IntStream.range(0, size)
			.mapToObj((i) -> onNewThread(() -> ring.get(i).callQueued(() -> {
				allInside.await();
				return between.callQueued(() -> ring.get((i + 1) % size).callQueued(() -> "done"));
			})))
			.toList();
		for (Future<String> caller : callers) {
			assertThat(caller.get(30, TimeUnit.SECONDS)).isEqualTo("done");
		}
	}

}
