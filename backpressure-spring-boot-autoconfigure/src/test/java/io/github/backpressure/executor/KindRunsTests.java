package io.github.backpressure.executor;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;

import io.github.backpressure.KindRuns;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.channel.Retry;
import io.github.backpressure.constraint.TaskProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

/** What a queue tells of failures and of blocked tasks. */
class KindRunsTests {

	private static final TaskProfile JOB = new TaskProfile("job", 0, null);

	@RegisterExtension
	final TestExecutors executors = new TestExecutors();

	@Test
	void recentFailuresAreThoseAmongTheLastHundredTasks() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().maxConcurrency(1));
		run(executor, 150, () -> {
			throw new IOException("secret");
		});
		assertThat(runs(executor).recentFailures()).isEqualTo(100);
		run(executor, 70, () -> "done");
		eventually(() -> assertThat(runs(executor).recentFailures()).isEqualTo(30));
		assertThat(runs(executor).recent()).isEqualTo(100);
		assertThat(runs(executor).failures()).containsExactly(entry("java.io.IOException", 150L));
	}

	@Test
	void aFailureThatAFutureHasWrappedCountsAsItsCause() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic());
		run(executor, 1, () -> {
			throw new CompletionException(new IOException());
		});
		assertThat(runs(executor))
			.isEqualTo(new KindRuns(Duration.ZERO, 1, 1, Map.of("java.io.IOException", 1L), "java.io.IOException"));
	}

	@Test
	void aTimeoutCountsOnceAndNotAsTheInterruptThatItCauses() {
		BackpressureExecutor executor = this.executors.create(QueueSettings.elastic().timeout(Duration.ofMillis(10)));
		run(executor, 1, this.executors::awaitRelease);
		executor.close();
		assertThat(runs(executor).failures()).containsExactly(entry("java.util.concurrent.TimeoutException", 1L));
	}

	@Test
	void anItemOfAChannelFailsOnceWithItsLastError() {
		try (Channel<String, Object> channel = new Channels().named("items", String.class)
			.retry((item, error, attempt) -> (attempt < 2) ? Retry.first(Duration.ZERO) : Retry.never())
			.build((item, attempt) -> {
				throw (attempt.number() < 2) ? new IllegalStateException() : new IOException();
			})) {
			channel.send("a").completion().join();
			assertThat(channel.queue().runsByKind().values()).singleElement()
				.extracting(KindRuns::failures)
				.isEqualTo(Map.of("java.io.IOException", 1L));
		}
	}

	@Test
	void aTaskIsBlockedOnAFullQueueOnlyUntilThatHasRoom() throws Exception {
		BackpressureExecutor first = this.executors.create(QueueSettings.elastic());
		BackpressureExecutor second = this.executors
			.create(QueueSettings.elastic().capacity(1).overflow(Overflow.BLOCK).blockTimeout(Duration.ofMinutes(1)));
		this.executors.hold(second);
		first.submit(() -> {
			second.submit(() -> "done");
			return this.executors.awaitRelease();
		});
		eventually(() -> assertThat(first.queue().blockedOn()).containsExactly(entry(second.queue().name(), 1)));
		second.queue().reconfigure((settings) -> settings.capacity(2));
		eventually(() -> assertThat(first.queue().blockedOn()).isEmpty());
		assertThat(first.queue().snapshot().running()).isOne();
	}

	private static void run(BackpressureExecutor executor, int times, Callable<?> task) {
		for (int i = 0; i < times; i++) {
			executor.submit(task, JOB).handle((result, failure) -> null).join();
		}
	}

	private static KindRuns runs(BackpressureExecutor executor) {
		return executor.queue().runsByKind().get(JOB.kind());
	}

}
