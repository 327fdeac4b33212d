package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

import io.github.backpressure.Queues;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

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
