package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

class OverflowTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private BackpressureExecutor held(Overflow overflow, int capacity) throws InterruptedException {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic()
			.capacity(capacity)
			.maxConcurrency(1)
			.overflow(overflow)
			.blockTimeout(Duration.ofMinutes(1)));
		this.executors.hold(executor);
		return executor;
	}

	@Test
	void dropOldestFailsTheQueuedFutureAtOnce() throws Exception {
		BackpressureExecutor executor = held(Overflow.DROP_OLDEST, 2);
		Future<String> older = executor.submit(() -> "older");
		Future<String> newer = executor.submit(() -> "newer");
		assertThat(older).isDone();
		assertThat(reasonOf(older::get)).isEqualTo(RefusalReason.DROPPED);
		this.executors.release();
		assertThat(newer.get()).isEqualTo("newer");
	}

	@Test
	void dropOldestWithNothingQueuedDropsTheNewcomer() throws Exception {
		Future<String> newcomer = held(Overflow.DROP_OLDEST, 1).submit(() -> "new");
		assertThat(reasonOf(newcomer::get)).isEqualTo(RefusalReason.DROPPED);
	}

	@Test
	void dropOldestNeverEvictsForALowerPriority() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic()
			.capacity(3)
			.maxConcurrency(1)
			.overflow(Overflow.DROP_OLDEST)
			.order(QueueOrder.PRIORITY));
		this.executors.hold(executor);
		Future<Integer> high = executor.submit(() -> 9, new TaskProfile("any", 9, null));
		Future<Integer> middle = executor.submit(() -> 5, new TaskProfile("any", 5, null));
		assertThat(reasonOf(executor.submit(() -> 1, new TaskProfile("any", 1, null))::get))
			.isEqualTo(RefusalReason.DROPPED);
		executor.submit(() -> 7, new TaskProfile("any", 7, null));
		assertThat(reasonOf(middle::get)).isEqualTo(RefusalReason.DROPPED);
		assertThat(high).isNotDone();
	}

	@ParameterizedTest
	@EnumSource(names = { "DROP_OLDEST", "DROP_NEWEST" })
	void aTaskThatMayHideAFutureIsRefusedAndNeverDropped(Overflow overflow) throws Exception {
		BackpressureExecutor executor = held(overflow, 2);
		CompletableFuture<String> hidden = CompletableFuture.supplyAsync(() -> "hidden", executor);
		assertThat(reasonOf(() -> CompletableFuture.supplyAsync(() -> "more", executor))).isEqualTo(RefusalReason.FULL);
		assertThat(reasonOf(executor.submit(() -> "visible")::get)).isEqualTo(RefusalReason.DROPPED);
		this.executors.release();
		assertThat(hidden.get()).isEqualTo("hidden");
	}

	@Test
	void callerRunsCountsTheOutcome() throws Exception {
		BackpressureExecutor executor = held(Overflow.CALLER_RUNS, 1);
		assertThat(executor.submit(Thread::currentThread).get()).isSameAs(Thread.currentThread());
		assertThat(executor.submit(() -> Integer.parseInt("x"))).failsWithin(Duration.ZERO);
		assertThat(executor.queue().snapshot().outcomes()).containsEntry(Outcome.COMPLETED, 1L)
			.containsEntry(Outcome.FAILED, 1L);
	}

	@Test
	void aBlockedProducerGetsTheNextSlot() throws Exception {
		BackpressureExecutor executor = held(Overflow.BLOCK, 1);
		FutureTask<Integer> producer = new FutureTask<>(() -> executor.submit(() -> 1).get());
		new Thread(producer).start();
		eventually(() -> assertThat(executor.queue().snapshot().blockedNow()).isOne());
		this.executors.release();
		assertThat(producer.get()).isOne();
		assertThat(executor.queue().snapshot().blocked()).isOne();
		assertThat(executor.queue().snapshot().blockedTime()).isPositive();
	}

	@Test
	void aBlockedProducerGivesUpAtTheTimeout() throws Exception {
		BackpressureExecutor executor = held(Overflow.BLOCK, 1);
		executor.queue().reconfigure((settings) -> settings.blockTimeout(Duration.ofMillis(20)));
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.TIMED_OUT);
		assertThat(executor.queue().snapshot().blockedTime()).isGreaterThanOrEqualTo(Duration.ofMillis(20));
	}

	@Test
	void anInterruptEndsTheWaitAndStaysSet() throws Exception {
		BackpressureExecutor executor = held(Overflow.BLOCK, 1);
		Thread.currentThread().interrupt();
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.INTERRUPTED);
		assertThat(Thread.interrupted()).isTrue();
	}

	@Test
	void shutdownWakesBlockedProducers() throws Exception {
		BackpressureExecutor executor = held(Overflow.BLOCK, 1);
		FutureTask<?> producer = new FutureTask<>(() -> executor.submit(() -> 1));
		new Thread(producer).start();
		eventually(() -> assertThat(executor.queue().snapshot().blockedNow()).isOne());
		executor.shutdown();
		assertThat(reasonOf(producer::get)).isEqualTo(RefusalReason.CLOSED);
	}

}
