package io.github.backpressure.executor;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import com.sun.management.ThreadMXBean;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueState;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.ShutdownMode;
import io.github.backpressure.ShutdownReport;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.dispatch.JointShutdown;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

class ShutdownTests {

	private static final TaskProfile ANY = new TaskProfile("any", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@ParameterizedTest
	@EnumSource
	void producersThatRaceCloseGetOneOutcomeEach(Overflow overflow) throws Exception {
		for (ShutdownMode mode : ShutdownMode.values()) {
			BackpressureExecutor executor = this.executors
				.create(QueueSettings.elastic().capacity(4).maxConcurrency(2).overflow(overflow).shutdownMode(mode));
			Queue<Future<?>> futures = new ConcurrentLinkedQueue<>();
			AtomicInteger thrown = new AtomicInteger();
			CountDownLatch underway = new CountDownLatch(500);
			List<Thread> producers = new ArrayList<>();
			for (int i = 0; i < 8; i++) {
				producers.add(new Thread(() -> {
					for (int left = 100; left > 0; left -= executor.isShutdown() ? 1 : 0) {
						try {
							futures.add(executor.submit(() -> 1));
						}
						catch (RejectedExecutionException ex) {
							thrown.incrementAndGet();
						}
						underway.countDown();
						Thread.yield();
					}
				}));
			}
			producers.forEach(Thread::start);
			underway.await();
			executor.close();
			for (Thread producer : producers) {
				producer.join();
			}
			eventually(() -> assertThat(futures).allMatch(Future::isDone));
			QueueSnapshot snapshot = executor.queue().snapshot();
			assertThat(snapshot.submitted()).isEqualTo(futures.size() + thrown.get());
			assertThat(snapshot.count(Outcome.REJECTED)).isEqualTo(thrown.get());
			assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.CLOSED);
		}
	}

	@Test
	void cancelEndsQueuedFuturesAndTheirStagesBeforeCloseReturns() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(1).shutdownMode(ShutdownMode.CANCEL));
		Future<?> running = this.executors.hold(executor);
		AtomicInteger bodies = new AtomicInteger();
		List<CompletableFuture<?>> stages = new ArrayList<>();
		for (int i = 0; i < 5; i++) {
			stages.add(executor.submitCompletable(bodies::incrementAndGet, ANY)
				.whenComplete((value, failure) -> this.executors.release()));
		}
		CompletableFuture<String> hidden = CompletableFuture.supplyAsync(() -> "ran", executor);
		executor.close();
		assertThat(stages).allMatch(CompletableFuture::isCompletedExceptionally);
		assertThat(bodies).hasValue(0);
		assertThat(running).succeedsWithin(Duration.ZERO);
		assertThat(hidden).isCompletedWithValue("ran");
		ShutdownReport report = executor.queue().snapshot().lastShutdown();
		assertThat(report.complete()).isTrue();
		assertThat(report.cancelled()).isEqualTo(5);
	}

	@Test
	void queuesDrainTogetherAndAcceptEachOthersFollowUps() throws Exception {
		BackpressureExecutor first = this.executors.create(QueueSettings.elastic());
		BackpressureExecutor second = this.executors.create(QueueSettings.resourceConstraining());
		first.queue().pause();
		CompletableFuture<String> chain = first.submitCompletable(() -> "a", ANY)
			.thenCompose((text) -> second.submitCompletable(() -> text + "b", ANY))
			.thenCompose((text) -> first.submitCompletable(() -> text + "c", ANY));
		List<ShutdownReport> reports = JointShutdown.run(List.of(second.queue(), first.queue()));
		assertThat(chain).isCompletedWithValue("abc");
		assertThat(reports).extracting(ShutdownReport::completed).containsExactly(1L, 2L);
		assertThat(JointShutdown.run(List.of(first.queue()))).containsExactly(reports.get(1));
	}

	@Test
	void aDrainThatRunsOutOfTimeAborts() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(1).shutdownTimeout(Duration.ofMillis(50)));
		Future<?> running = this.executors.hold(executor);
		Future<?> queued = executor.submit(() -> 1);
		executor.close();
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.ABORTED)).isEqualTo(2));
		assertThat(reasonOf(running::get)).isEqualTo(RefusalReason.ABORTED);
		assertThat(reasonOf(queued::get)).isEqualTo(RefusalReason.ABORTED);
		assertThat(executor.queue().snapshot().lastShutdown().complete()).isFalse();
	}

	@Test
	void anAbortOfAMillionTasksEndsThemAllWithLittleMemory() {
		int tasks = 1_000_000;
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().capacity(tasks).shutdownMode(ShutdownMode.ABORT));
		executor.queue().pause();
		List<Future<Integer>> futures = Stream.generate(() -> executor.submit(() -> 1)).limit(tasks).toList();
		ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
		long before = threads.getCurrentThreadAllocatedBytes();
		executor.close();
		assertThat((threads.getCurrentThreadAllocatedBytes() - before) / tasks).as("bytes a task").isLessThan(16);
		assertThat(futures.stream().allMatch(Future::isDone)).isTrue();
		assertThat(catchThrowable(futures.get(0)::get).getCause())
			.isSameAs(catchThrowable(futures.get(tasks - 1)::get).getCause());
	}

	@Test
	void aSynchronousExecutorRunsTasksOnTheCallerUntilItIsShutDown() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic(),
				(builder) -> builder.synchronous(true));
		executor.queue().pause();
		List<Thread> threads = new ArrayList<>();
		executor.execute(() -> threads.add(Thread.currentThread()));
		assertThat(executor.submit(() -> threads.add(Thread.currentThread()))).isDone();
		assertThat(threads).containsExactly(Thread.currentThread(), Thread.currentThread());
		executor.shutdown();
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.CLOSED);
	}

	@Test
	void aTaskThatIgnoresInterruptsCannotHangClose() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().shutdownMode(ShutdownMode.ABORT));
		Semaphore leave = new Semaphore(0);
		Future<?> stubborn = executor.submit(() -> leave.acquireUninterruptibly());
		eventually(() -> assertThat(leave.hasQueuedThreads()).isTrue());
		executor.close();
		assertThat(reasonOf(stubborn::get)).isEqualTo(RefusalReason.ABORTED);
		QueueSnapshot snapshot = executor.queue().snapshot();
		assertThat(snapshot.state()).isEqualTo(QueueState.CLOSED);
		assertThat(snapshot.lastShutdown().stillRunning()).isOne();
		assertThat(executor.isTerminated()).isFalse();
		leave.release();
	}

}
