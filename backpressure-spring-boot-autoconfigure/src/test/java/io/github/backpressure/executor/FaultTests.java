package io.github.backpressure.executor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.Admission;
import io.github.backpressure.constraint.ConstraintStrategy;
import io.github.backpressure.constraint.Objection;
import io.github.backpressure.resource.ResourceSampler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class FaultTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@Test
	void failedThreadStartsAreRetried() throws Exception {
		AtomicInteger attempts = new AtomicInteger();
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(4),
				(builder) -> builder.threadFactory((worker) -> switch (attempts.incrementAndGet()) {
					case 1 -> throw new OutOfMemoryError("unable to create native thread");
					case 2 -> throw new IllegalStateException("no");
					case 3 -> null;
					default -> new Thread(worker);
				}));
		assertThat(executor.submit(() -> 1).get()).isOne();
		assertAllRunAtOnce(executor, 4);
	}

	@Test
	void futuresFailWhenNoThreadCanEverBeStarted() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic(),
				(builder) -> builder.threadFactory((worker) -> null));
		assertThat(reasonOf(executor.submit(() -> 1)::get)).isEqualTo(RefusalReason.NO_THREAD);
	}

	@Test
	void errorsEndTheirFutureAndSpareTheWorker() throws Exception {
		CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(2),
				(builder) -> builder.threadFactory((worker) -> {
					Thread thread = new Thread(worker);
					thread.setUncaughtExceptionHandler((any, failure) -> uncaught.complete(failure));
					return thread;
				}));
		assertThatExceptionOfType(ExecutionException.class)
			.isThrownBy(executor.submit(() -> new long[Integer.MAX_VALUE])::get)
			.withCauseInstanceOf(OutOfMemoryError.class);
		executor.execute(() -> {
			throw new AssertionError("plain");
		});
		assertThat(uncaught.get()).hasMessage("plain");
		assertThat(executor.queue().snapshot().count(Outcome.FAILED)).isEqualTo(2);
		assertAllRunAtOnce(executor, 2);
	}

	@Test
	void aDecoratorThatThrowsOrSkipsItsTaskCostsNoSlot() throws Exception {
		AtomicInteger calls = new AtomicInteger();
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(2),
				(builder) -> builder.decorator((task) -> switch (calls.incrementAndGet()) {
					case 1 -> throw new IllegalStateException("decorating");
					case 2 -> () -> {
						throw new IllegalStateException("running");
					};
					case 3 -> () -> {
					};
					default -> task;
				}));
		assertThatIllegalStateException().isThrownBy(() -> executor.submit(() -> 1));
		assertThatExceptionOfType(ExecutionException.class).isThrownBy(executor.submit(() -> 1)::get)
			.withMessageContaining("running");
		assertThatExceptionOfType(ExecutionException.class).isThrownBy(executor.submit(() -> 1)::get)
			.withMessageContaining("without running its task");
		assertAllRunAtOnce(executor, 2);
	}

	@Test
	void aStrategyThatThrowsHoldsNothingBack() throws Exception {
		assertAllRunAtOnce(gated((head, conditions) -> {
			throw new IllegalStateException("broken");
		}, 1), 4);
	}

	@Test
	void aStrategyThatHangsHoldsNothingBack() throws Exception {
		Semaphore hang = new Semaphore(0);
		BackpressureExecutor executor = gated((head, conditions) -> {
			hang.acquireUninterruptibly();
			return null;
		}, 0);
		try {
			assertAllRunAtOnce(executor, 4);
		}
		finally {
			hang.release(100);
		}
	}

	@Test
	void aPredictorThatThrowsIsPassedOver() throws Exception {
		Admission admission = Admission.builder(ResourceSampler.builder().build()).predictor((task, learned) -> {
			throw new IllegalStateException("broken");
		}).build();
		assertAllRunAtOnce(this.executors.create(QueueSettings.resourceConstraining().noThreshold("heap"),
				(builder) -> builder.admission(admission)), 4);
	}

	@Test
	void aShutGateStillRunsTheGuaranteedTasksAndSaysWhy() throws Exception {
		BackpressureExecutor executor = gated((head, conditions) -> new Objection("db", "mine", 0.95, 0.5), 2);
		List<Future<?>> futures = new ArrayList<>();
		for (int i = 0; i < 10; i++) {
			futures.add(executor.submit(this.executors::awaitRelease));
		}
		eventually(() -> {
			assertThat(executor.queue().snapshot().running()).isEqualTo(2);
			assertThat(executor.queue().snapshot().heldBy()).isNotNull();
		});
		assertThat(executor.queue().snapshot().heldBy().rule()).isEqualTo("mine");
		this.executors.release();
		for (Future<?> future : futures) {
			future.get();
		}
		assertThat(executor.queue().snapshot().heldBy()).isNull();
	}

	@Test
	void observingHoldsNothingAndCountsWhatItWouldHold() throws Exception {
		BackpressureExecutor executor = gated((head, conditions) -> new Objection("db", "mine", 0.95, 0.5), 1);
		executor.queue().reconfigure((settings) -> settings.observeOnly(true));
		assertAllRunAtOnce(executor, 4);
		assertThat(executor.queue().snapshot().admission().wouldHaveHeld()).isEqualTo(3);
		assertThat(executor.queue().usage().heldBy()).isNull();
	}

	private BackpressureExecutor gated(ConstraintStrategy strategy, int minConcurrency) {
		return this.executors.create(QueueSettings.resourceConstraining().minConcurrency(minConcurrency),
				(builder) -> builder.strategy("test", (context) -> strategy));
	}

	private void assertAllRunAtOnce(BackpressureExecutor executor, int tasks) throws InterruptedException {
		CountDownLatch running = new CountDownLatch(tasks);
		for (int i = 0; i < tasks; i++) {
			executor.submit(() -> {
				running.countDown();
				return this.executors.awaitRelease();
			});
		}
		assertThat(running.await(30, TimeUnit.SECONDS)).isTrue();
	}

}
