package io.github.backpressure.executor;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class CapacityTests {

	private static final TaskProfile ANY = new TaskProfile("any", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@Test
	void theBoundCoversQueuedAndRunningWorkExactly() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(20).maxConcurrency(10));
		for (int i = 0; i < 20; i++) {
			executor.submit(this.executors::awaitRelease);
		}
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.FULL);
		eventually(() -> assertThat(executor.queue().snapshot().running()).isEqualTo(10));
		QueueSnapshot snapshot = executor.queue().snapshot();
		assertThat(snapshot.queued()).isEqualTo(10);
		assertThat(snapshot.threads()).isEqualTo(10);
		assertThat(snapshot.oldestAge()).isPositive();
		TestExecutors.assertBalanced(snapshot);
	}

	@Test
	void thePeakIsKeptWithoutAnyoneLooking() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().maxConcurrency(1));
		this.executors.hold(executor);
		Future<?> last = null;
		for (int i = 0; i < 37; i++) {
			last = executor.submit(() -> 1);
		}
		this.executors.release();
		last.get();
		assertThat(executor.queue().snapshot().peakQueued()).isEqualTo(37);
	}

	@Test
	void theSlotIsFreeBeforeTheFutureIsDone() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(1));
		for (int i = 0; i < 20_000; i++) {
			executor.submit(() -> 1).get();
		}
		assertThat(executor.queue().snapshot().count(Outcome.COMPLETED)).isEqualTo(20_000);
	}

	@Test
	void slowTasksAfterAFloodOfTinyOnesAllGetThreads() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().capacity(300_000).maxConcurrency(6));
		CountDownLatch together = new CountDownLatch(6);
		for (int i = 0; i < 200_000; i++) {
			executor.execute(() -> {
			});
		}
		for (int i = 0; i < 6; i++) {
			executor.submit(() -> {
				together.countDown();
				return this.executors.awaitRelease();
			});
		}
		assertThat(together.await(30, TimeUnit.SECONDS)).isTrue();
	}

	@Test
	void callingQueuedWorkOffFreesItsSlotAtOnce() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(2).maxConcurrency(1));
		this.executors.hold(executor);
		AtomicBoolean ran = new AtomicBoolean();
		assertThat(executor.submit(() -> ran.set(true)).cancel(false)).isTrue();
		assertThat(executor.submitCompletable(() -> ran.getAndSet(true), ANY).complete(false)).isTrue();
		assertThat(executor.submitCompletable(() -> ran.getAndSet(true), ANY).orTimeout(1, TimeUnit.MILLISECONDS))
			.failsWithin(30, TimeUnit.SECONDS);
		Future<Integer> accepted = executor.submit(() -> 7);
		this.executors.release();
		assertThat(accepted.get()).isEqualTo(7);
		assertThat(ran).isFalse();
		assertThat(executor.queue().snapshot().count(Outcome.CANCELLED)).isEqualTo(3);
	}

	@Test
	void aCancelledRunningTaskKeepsItsSlotUntilItsThreadLeaves() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(1));
		Semaphore started = new Semaphore(0);
		Semaphore leave = new Semaphore(0);
		Future<?> stubborn = executor.submit(() -> {
			started.release();
			leave.acquireUninterruptibly();
		});
		started.acquire();
		assertThat(stubborn.cancel(true)).isTrue();
		assertThat(stubborn).isCancelled();
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.FULL);
		leave.release();
		eventually(() -> assertThat(executor.queue().usage().used()).isZero());
		assertThat(executor.submit(Thread::interrupted).get()).as("the next task is interrupted").isFalse();
		assertThat(executor.queue().snapshot().count(Outcome.CANCELLED)).isOne();
	}

	@Test
	void cancelledEntriesDoNotPileUpBehindHeldWorkers() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(3).maxConcurrency(1));
		this.executors.hold(executor);
		executor.submit(() -> 1);
		List<WeakReference<Future<?>>> sample = new ArrayList<>();
		for (int i = 0; i < 10_000_000; i++) {
			Future<?> future = executor.submit(() -> 1);
			future.cancel(false);
			if (i % 100_000 == 0) {
				sample.add(new WeakReference<>(future));
			}
		}
		eventually(() -> {
			System.gc();
			assertThat(sample).allMatch((reference) -> reference.get() == null);
		});
		assertThat(executor.queue().snapshot().count(Outcome.CANCELLED)).isEqualTo(10_000_000);
	}

	@Test
	void higherPrioritiesStartFirstAndEqualOnesInOrder() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(1).order(QueueOrder.PRIORITY));
		this.executors.hold(executor);
		List<String> order = new ArrayList<>();
		CompletableFuture<?> last = executor.submit(() -> order.add("low"), new TaskProfile("any", -1, null));
		executor.execute(() -> order.add("plain"));
		executor.submit(() -> order.add("high-1"), new TaskProfile("any", 5, null));
		executor.submit(() -> order.add("high-2"), new TaskProfile("any", 5, null));
		this.executors.release();
		last.get();
		assertThat(order).containsExactly("high-1", "high-2", "plain", "low");
	}

	@Test
	void newSizesApplyAtOnceAndInvalidOnesNotAtAll() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().capacity(6).maxConcurrency(2));
		for (int i = 0; i < 6; i++) {
			executor.submit(this.executors::awaitRelease);
		}
		executor.queue().reconfigure((settings) -> settings.maxConcurrency(5).capacity(7));
		eventually(() -> assertThat(executor.queue().snapshot().running()).isEqualTo(5));
		executor.submit(() -> 1);
		assertThatExceptionOfType(InvalidSettingException.class)
			.isThrownBy(() -> executor.queue().reconfigure((settings) -> settings.capacity(100).maxConcurrency(0)));
		assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> executor.submit(() -> 1));
		assertThat(executor.queue().settings().capacity()).isEqualTo(7);
	}

	@Test
	void aPausedQueueAcceptsWorkAndStartsItOnResume() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic());
		executor.queue().pause();
		Future<Integer> future = executor.submit(() -> 1);
		eventually(() -> assertThat(executor.queue().snapshot().threads()).isOne());
		assertThat(future).isNotDone();
		executor.queue().resume();
		assertThat(future.get()).isOne();
	}

}
