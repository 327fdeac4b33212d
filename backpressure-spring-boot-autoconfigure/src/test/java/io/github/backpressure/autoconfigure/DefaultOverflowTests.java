package io.github.backpressure.autoconfigure;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Schedulers;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.constraint.TaskProfile;
import io.github.backpressure.executor.BackpressureExecutor;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class DefaultOverflowTests {

	private final ApplicationContextRunner runner = new ApplicationContextRunner()
		.withConfiguration(AutoConfigurations.of(BackpressureAutoConfiguration.class))
		.withPropertyValues("backpressure.executors.jobs.max-concurrency=2")
		.withUserConfiguration(Jobs.class);

	private final AtomicInteger done = new AtomicInteger();

	@Test
	void callerThatHoldsALockWhichTheTasksNeedLosesNoJob() {
		this.runner.run((context) -> {
			submitUnderLock(context.getBean(Jobs.class));
			await().until(() -> this.done.get() == 15_000);
		});
	}

	@Test
	void taskThatFloodsItsOwnQueueLosesNoJob() {
		this.runner.run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.run(() -> submitUnderLock(jobs));
			await().until(() -> this.done.get() == 15_000);
		});
	}

	/** Room comes only after more than the second for which a queue may stand still. */
	@Test
	void callerOverItsShareWaitsForAsLongAsItsTasksKeepEnding() {
		this.runner.withPropertyValues("backpressure.executors.jobs.order=fair").run((context) -> {
			BackpressureExecutor executor = context.getBean("jobs", BackpressureExecutor.class);
			BiConsumer<String, Integer> submit = (key, tasks) -> IntStream.range(0, tasks)
				.forEach((i) -> executor.submit(() -> {
					TimeUnit.MILLISECONDS.sleep(5);
					return this.done.incrementAndGet();
				}, new TaskProfile("job", 0, null, key)));
			executor.queue().pause();
			submit.accept("flood", 8000);
			submit.accept("other", 700);
			executor.queue().resume();
			submit.accept("flood", 1);
			assertThat(this.done).hasValueGreaterThan(550);
			executor.shutdownNow();
		});
	}

	@Test
	void eventLoopIsRefused() {
		this.runner.run((context) -> {
			CompletableFuture<Void> flood = CompletableFuture
				.runAsync(() -> submitUnderLock(context.getBean(Jobs.class)), Schedulers.parallel()::schedule);
			await().until(flood::isDone);
			assertThat(flood.handle((result, failure) -> failure).join())
				.hasCauseInstanceOf(RejectedExecutionException.class);
		});
	}

	@Test
	void capacityThatIsSetRejects() {
		QueueSettings defaults = QueueSettings.elastic().build();
		assertThat(defaults.toBuilder().build().overflow()).isEqualTo(Overflow.THROTTLE);
		assertThat(defaults.toBuilder().capacity(10_000).build().overflow()).isEqualTo(Overflow.REJECT);
	}

	private void submitUnderLock(Jobs jobs) {
		synchronized (this.done) {
			for (int i = 0; i < 15_000; i++) {
				jobs.run(() -> {
					synchronized (this.done) {
						this.done.incrementAndGet();
					}
				});
			}
		}
	}

	@EnableAsync
	static class Jobs {

		@Async("jobs")
		void run(Runnable job) {
			job.run();
		}

	}

}
