package io.github.backpressure.async;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.Refusal;
import io.github.backpressure.RefusalReason;
import io.github.backpressure.autoconfigure.BackpressureExecutorCustomizer;
import io.github.backpressure.autoconfigure.Jobs;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.internal.adapter.actuate.QueueDescriptor;
import io.github.backpressure.internal.adapter.actuate.QueuesEndpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.util.Assert;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class AsyncCapacityTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner work(String... settings) {
		return this.app.with(Arrays.stream(settings).map("executors.work."::concat).toArray(String[]::new))
			.withBean(Jobs.class);
	}

	@Test
	void rejectedFloodStopsAtTheDefaultCapacityAndIsLoggedInAFewLines(CapturedOutput output) {
		work("type=elastic", "overflow=reject").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			int refused = 0;
			for (int i = 0; i < 100_000; i++) {
				try {
					jobs.fire(this.app::hold);
				}
				catch (TaskRejectedException ex) {
					refused++;
				}
			}
			assertThat(refused).isEqualTo(90_000);
			assertThat(queue(context, "work").snapshot().count(Outcome.REJECTED)).isEqualTo(90_000);
			assertThat(output.getAll().lines().filter((line) -> line.contains("'work'"))).hasSizeLessThan(10);
		});
	}

	@Test
	void threadsStartBeforeAnythingQueues() {
		work("max-concurrency=16", "capacity=1000").run((context) -> {
			for (int i = 0; i < 16; i++) {
				context.getBean(Jobs.class).fire(this.app::hold);
			}
			this.app.awaitHeld(16);
			assertThat(queue(context, "work").snapshot().queued()).isZero();
		});
	}

	@ParameterizedTest
	@CsvSource({ "drop-oldest,true", "drop-oldest,false", "drop-newest,true", "drop-newest,false" })
	void droppingFailsTheVictimsFutureAtOnce(String overflow, boolean completable) {
		work("max-concurrency=1", "capacity=2", "overflow=" + overflow).run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(this.app::hold);
			this.app.awaitHeld(1);
			Future<String> older = completable ? jobs.completable(() -> "ran") : jobs.future(() -> "ran");
			Future<String> newer = completable ? jobs.completable(() -> "ran") : jobs.future(() -> "ran");
			boolean dropsOldest = overflow.equals("drop-oldest");
			Future<String> victim = dropsOldest ? older : newer;
			assertThat(victim).isDone();
			assertThatThrownBy(victim::get).cause().satisfies(refusal(RefusalReason.DROPPED));
			this.app.release();
			assertThat((dropsOldest ? newer : older).get()).isEqualTo("ran");
		});
	}

	@Test
	void blockedCallerIsAcceptedWhenRoomComes() {
		work("capacity=1", "overflow=block", "block-timeout=30s").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(this.app::hold);
			FutureTask<Future<String>> caller = new FutureTask<>(() -> jobs.future(() -> "ran"));
			new Thread(caller).start();
			await().until(() -> queue(context, "work").snapshot().blockedNow() == 1);
			this.app.release();
			assertThat(caller.get().get()).isEqualTo("ran");
			assertThat(queue(context, "work").snapshot().blocked()).isOne();
		});
	}

	@Test
	void blockedCallerIsRefusedAtTheTimeoutOrOnAnInterrupt() {
		work("capacity=1", "overflow=block", "block-timeout=200ms").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(this.app::hold);
			assertThatThrownBy(() -> jobs.fire(() -> "ran")).satisfies(refusal(RefusalReason.TIMED_OUT));
			assertThat(queue(context, "work").snapshot().blockedTime()).isGreaterThanOrEqualTo(Duration.ofMillis(190));
			Thread.currentThread().interrupt();
			assertThatThrownBy(() -> jobs.fire(() -> "ran")).satisfies(refusal(RefusalReason.INTERRUPTED));
			assertThat(Thread.interrupted()).isTrue();
		});
	}

	@Test
	void parentsThatFillEveryWorkerStillGetTheirChildren() {
		work("max-concurrency=2").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			CyclicBarrier bothRunning = new CyclicBarrier(2);
			Callable<String> parent = () -> {
				bothRunning.await();
				return jobs.completable(() -> "child").join();
			};
			assertThat(List.of(jobs.completable(parent), jobs.completable(parent)))
				.allSatisfy((future) -> assertThat(future.get(30, TimeUnit.SECONDS)).isEqualTo("child"));
		});
	}

	@Test
	void cancellingOrTimingOutAQueuedFutureFreesItsSlot() {
		AtomicInteger ran = new AtomicInteger();
		work("max-concurrency=1", "capacity=2").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(this.app::hold);
			this.app.awaitHeld(1);
			jobs.future(ran::incrementAndGet).cancel(true);
			CompletableFuture<Integer> timed = jobs.completable(ran::incrementAndGet)
				.orTimeout(1, TimeUnit.MILLISECONDS);
			assertThatThrownBy(timed::join).hasCauseInstanceOf(TimeoutException.class);
			assertThat(queue(context, "work").usage().used()).isOne();
		});
		assertThat(ran).hasValue(0);
	}

	@Test
	void deadlineExpiresWorkWhileEveryWorkerIsHeld() {
		work("max-concurrency=1", "deadline=1s").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			jobs.fire(this.app::hold);
			this.app.awaitHeld(1);
			assertThatThrownBy(jobs.completable(() -> "ran")::join).cause().satisfies(refusal(RefusalReason.EXPIRED));
		});
	}

	@Test
	void wholeCapacityIsUsableAfterThreadsDecoratorsAndTasksFail() {
		AtomicInteger threads = new AtomicInteger();
		AtomicBoolean decoratorFails = new AtomicBoolean();
		ThreadFactory unreliable = (task) -> {
			Assert.state(threads.incrementAndGet() > 3, "no thread");
			return new Thread(task);
		};
		work("max-concurrency=2", "capacity=4")
			.withBean(BackpressureExecutorCustomizer.class, () -> (name, builder) -> builder.threadFactory(unreliable))
			.withBean(TaskDecorator.class, () -> (task) -> {
				Assert.state(!decoratorFails.get(), "no decoration");
				return task;
			})
			.run((context) -> {
				Jobs jobs = context.getBean(Jobs.class);
				while (threads.get() <= 3) {
					try {
						jobs.completable(() -> "ran").get(30, TimeUnit.SECONDS);
					}
					catch (TaskRejectedException | ExecutionException ex) {
						assertThat(Refusal.find(ex).map(Refusal::getReason)).contains(RefusalReason.NO_THREAD);
					}
				}
				decoratorFails.set(true);
				assertThatThrownBy(() -> jobs.completable(() -> "ran").join()).hasMessageContaining("no decoration");
				decoratorFails.set(false);
				assertThatThrownBy(jobs.completable(() -> {
					throw new StackOverflowError();
				})::join).hasCauseInstanceOf(StackOverflowError.class);
				fillTo(context, 2, 2);
			});
	}

	@Test
	void platformThreadsAreUsedWhateverBootsGlobalSwitchSays() {
		work("max-concurrency=4", "capacity=10").withPropertyValues("spring.threads.virtual.enabled=true")
			.run((context) -> {
				assertThat(threadOf(context)).doesNotContain("Virtual");
				fillTo(context, 4, 6);
			});
	}

	@Test
	@EnabledForJreRange(min = JRE.JAVA_21)
	void virtualThreadsKeepTheSameLimits() {
		work("max-concurrency=4", "capacity=10", "virtual-threads=true").run((context) -> {
			assertThat(threadOf(context)).contains("Virtual");
			fillTo(context, 4, 6);
		});
	}

	@Test
	void concurrencyChangesUnderLoadLoseNothing() {
		AtomicInteger decorated = new AtomicInteger();
		work("overflow=reject", "max-concurrency=10")
			.withPropertyValues("management.endpoints.web.exposure.include=queues")
			.withBean(TaskDecorator.class, () -> (task) -> () -> {
				decorated.incrementAndGet();
				task.run();
			})
			.run((context) -> {
				ManagedQueue queue = queue(context, "work");
				List<Future<Integer>> futures = new ArrayList<>();
				for (int concurrency : new int[] { 2, 20 }) {
					for (int i = 0; i < 500; i++) {
						futures.add(context.getBean(Jobs.class).future(() -> 1));
					}
					queue.reconfigure((settings) -> settings.maxConcurrency(concurrency));
				}
				assertThatThrownBy(() -> queue.reconfigure((settings) -> settings.capacity(50).maxConcurrency(0)))
					.hasMessageContaining("max-concurrency");
				assertThat(futures).allSatisfy((future) -> assertThat(future.get()).isOne());
				QueueDescriptor shown = context.getBean(QueuesEndpoint.class).queue("work");
				assertThat(shown.settings().maxConcurrency()).isEqualTo(20);
				assertThat(shown.capacity()).isEqualTo(10_000);
				fillTo(context, 20, 9_980);
				assertThat(decorated).hasValue(1_020);
			});
	}

	private static String threadOf(ApplicationContext context) throws Exception {
		return context.getBean(Jobs.class).future(() -> Thread.currentThread().getClass().getName()).get();
	}

	private void fillTo(ApplicationContext context, int running, int queued) throws Exception {
		Jobs jobs = context.getBean(Jobs.class);
		for (int i = 0; i < running + queued; i++) {
			jobs.fire(this.app::hold);
		}
		this.app.awaitHeld(running);
		assertThatThrownBy(() -> jobs.fire(this.app::hold)).satisfies(refusal(RefusalReason.FULL));
		assertThat(queue(context, "work").snapshot()).extracting(QueueSnapshot::running, QueueSnapshot::queued)
			.containsExactly(running, queued);
	}

	private static Consumer<Throwable> refusal(RefusalReason reason) {
		return (failure) -> assertThat(failure).isInstanceOfSatisfying(TaskRefusedException.class, (refusal) -> {
			assertThat(refusal.getReason()).isEqualTo(reason);
			assertThat(refusal.getQueueName()).isEqualTo("work");
		});
	}

}
