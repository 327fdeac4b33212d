package io.github.backpressure.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/** The examples of {@code docs/testing.md} themselves are in the consumer application. */
class TestSupportTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void awaitIdleFollowsWorkFromQueueToQueue() {
		this.app.with("executors.a=", "executors.b=").run((context) -> {
			for (int round = 0; round < 20; round++) {
				AtomicInteger hops = new AtomicInteger(200);
				hop(context.getBean("a", Executor.class), context.getBean("b", Executor.class), hops);
				context.getBean(Queues.class).awaitIdle(Duration.ofSeconds(30));
				assertThat(hops).hasValue(0);
			}
		});
	}

	private static void hop(Executor next, Executor other, AtomicInteger hops) {
		next.execute(() -> {
			if (hops.decrementAndGet() > 0) {
				hop(other, next, hops);
			}
		});
	}

	@Test
	void awaitIdleNamesTheQueueThatStaysBusy() {
		this.app.with("executors.work=", "executors.mail=").withBean(Jobs.class).run((context) -> {
			Queues queues = context.getBean(Queues.class);
			queues.awaitIdle(Duration.ZERO);
			context.getBean(Jobs.class).fire(this.app::hold);
			this.app.awaitHeld(1);
			assertThatExceptionOfType(TimeoutException.class).isThrownBy(() -> queues.awaitIdle(Duration.ofMillis(10)))
				.withMessageEndingWith("['work' has 0 queued and 1 running]");
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "elastic", "resource-constraining" })
	void synchronousExecutorRunsEveryTaskOnTheCallerAndCountsIt(String type) {
		this.app.with("defaults.synchronous=true", "executors.work.type=" + type, "executors.work.capacity=1")
			.withBean(Jobs.class)
			.run((context) -> {
				Jobs jobs = context.getBean(Jobs.class);
				ManagedQueue queue = TestApplication.queue(context, "work");
				queue.pause();
				assertThat(jobs.completable(() -> jobs.future(Thread::currentThread).get()))
					.isCompletedWithValue(Thread.currentThread());
				jobs.fire(() -> {
					throw new IOException("broken");
				});
				assertThat(queue.snapshot().outcomes()).containsEntry(Outcome.COMPLETED, 2L)
					.containsEntry(Outcome.FAILED, 1L);
				assertThat(queue.snapshot().threads()).isZero();
			});
	}

	@Test
	void sliceStartsWithoutTheBeansThatPropertiesName() {
		this.app
			.with("executors.work.strategy=licences", "executors.work.thresholds.disk=0.5",
					"monitors.meters.db.gauge=active", "channels.words.capacity=5", "readiness.queues=words")
			.withPropertyValues("spring.boot.enableautoconfiguration=false")
			.withBean(Jobs.class)
			.run((context) -> assertThat(context.getBean(Jobs.class).future(() -> "ran").get()).isEqualTo("ran"));
	}

}
