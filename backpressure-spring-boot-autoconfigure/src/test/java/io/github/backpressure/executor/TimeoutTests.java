package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueType;
import io.github.backpressure.RefusalReason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.reasonOf;
import static io.github.backpressure.executor.TestExecutors.settingsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class TimeoutTests {

	private static final Duration TIMEOUT = Duration.ofSeconds(30);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	@ParameterizedTest
	@EnumSource
	void aTaskThatRunsTooLongIsInterruptedAndItsFutureSaysWhy(QueueType type) throws Exception {
		BackpressureExecutor executor = this.executors.create(settingsOf(type).timeout(TIMEOUT), this.machine);
		Future<?> hung = this.executors.hold(executor);
		this.machine.advance(TIMEOUT);
		assertThatThrownBy(() -> hung.get(30, TimeUnit.SECONDS)).isInstanceOf(ExecutionException.class)
			.cause()
			.isInstanceOf(TimeoutException.class)
			.hasMessageContainingAll("Queue 'test0'", "TestExecutors", "'timeout' of 30000 ms");
		eventually(() -> assertThat(executor.queue().snapshot().count(Outcome.TIMED_OUT)).isOne());
		assertThat(executor.queue().usage().refused()).isZero();
	}

	@Test
	void aTaskThatIgnoresTheInterruptKeepsItsSlotAndTheNextTaskIsNotInterrupted() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().capacity(2).maxConcurrency(1).timeout(TIMEOUT), this.machine);
		Semaphore answer = new Semaphore(0);
		Future<?> deaf = executor.submit(() -> answer.acquireUninterruptibly());
		eventually(() -> assertThat(answer.hasQueuedThreads()).isTrue());
		Future<Boolean> next = executor.submit(() -> Thread.currentThread().isInterrupted());
		this.machine.advance(TIMEOUT);
		assertThatThrownBy(() -> deaf.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(TimeoutException.class);
		assertThat(reasonOf(() -> executor.submit(() -> 1))).isEqualTo(RefusalReason.FULL);
		assertThat(next).isNotDone();
		answer.release();
		assertThat(next.get(30, TimeUnit.SECONDS)).as("interrupted").isFalse();
	}

	@Test
	void aTimeoutThatIsSetLaterEndsOnlyWhatHasRunThatLong() throws Exception {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic(), this.machine);
		Future<?> old = this.executors.hold(executor);
		this.machine.advance(Duration.ofNanos(1));
		Future<?> young = this.executors.hold(executor);
		this.machine.advance(TIMEOUT.minusNanos(1));
		executor.queue().reconfigure((settings) -> settings.timeout(TIMEOUT));
		assertThatThrownBy(() -> old.get(30, TimeUnit.SECONDS)).hasCauseInstanceOf(TimeoutException.class);
		this.executors.release();
		assertThat(young.get(30, TimeUnit.SECONDS)).isEqualTo(true);
	}

}
