package io.github.backpressure.executor;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Hold;
import io.github.backpressure.Outcome;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueType;
import io.github.backpressure.Rate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static io.github.backpressure.executor.TestExecutors.settingsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class RateTests {

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	private final StoppedMachine machine = new StoppedMachine();

	private final AtomicInteger starts = new AtomicInteger();

	private void awaitHeldAt(BackpressureExecutor executor, int starts) {
		eventually(() -> {
			QueueSnapshot snapshot = executor.queue().snapshot();
			assertThat(snapshot.count(Outcome.COMPLETED)).isEqualTo(starts);
			assertThat(snapshot.heldBy()).isNotNull().extracting(Hold::resource).isEqualTo("rate");
		});
	}

	@ParameterizedTest
	@EnumSource
	void workWaitsWithoutThreadsUntilTheRateAllowsItOrIsChanged(QueueType type) {
		BackpressureExecutor executor = this.executors.create(settingsOf(type).rate(Rate.parse("60/h")), this.machine);
		for (int i = 0; i < 1000; i++) {
			executor.execute(this.starts::incrementAndGet);
		}
		awaitHeldAt(executor, 1);
		this.machine.advance(Duration.ofSeconds(61));
		awaitHeldAt(executor, 2);
		executor.queue().reconfigure((settings) -> settings.rate(Rate.parse("2/s")));
		this.machine.advance(Duration.ofSeconds(1));
		awaitHeldAt(executor, 3);
		assertThat(executor.queue().snapshot().threads()).isLessThanOrEqualTo(3);
		executor.queue().reconfigure((settings) -> settings.rate(null));
		eventually(() -> assertThat(this.starts).hasValue(1000));
	}

	@Test
	void aChildThatRunsInItsParentsSteadKeepsToTheRate() throws Exception {
		BackpressureExecutor executor = this.executors
			.create(QueueSettings.elastic().maxConcurrency(1).rate(Rate.parse("1/m")), this.machine);
		Future<Integer> parent = executor.submit(() -> executor.submit(this.starts::incrementAndGet).get());
		awaitHeldAt(executor, 0);
		this.machine.advance(Duration.ofSeconds(61));
		assertThat(parent.get(30, TimeUnit.SECONDS)).isOne();
	}

	@Test
	void callerRunsWouldBypassTheRate() {
		assertThatThrownBy(QueueSettings.elastic().rate(Rate.parse("1/s")).overflow(Overflow.CALLER_RUNS)::build)
			.hasMessageContainingAll("caller-runs", "'rate'");
	}

}
