package io.github.backpressure.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueState;
import io.github.backpressure.Queues;
import io.github.backpressure.executor.BackpressureExecutor;
import io.github.backpressure.resource.ResourceMonitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.support.AopUtils;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

@ExtendWith(OutputCaptureExtension.class)
class QueueLifecycleTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner with(String... properties) {
		return this.app.with(properties).withBean(Jobs.class);
	}

	@Test
	void cancelEndsQueuedFuturesAndTheirStagesBeforeCloseReturns() {
		AtomicInteger ran = new AtomicInteger();
		with("executors.work.max-concurrency=1", "executors.work.shutdown.mode=cancel").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			ManagedQueue queue = queue(context, "work");
			Future<String> running = jobs.future(() -> {
				await().until(() -> queue.snapshot().count(Outcome.CANCELLED) == 5);
				return "ended";
			});
			await().until(() -> queue.snapshot().running() == 1);
			List<CompletableFuture<Integer>> stages = new ArrayList<>();
			for (int i = 0; i < 5; i++) {
				stages.add(jobs.completable(ran::incrementAndGet).thenApply(Function.identity()));
			}
			context.close();
			assertThat(stages).allMatch(CompletableFuture::isCompletedExceptionally);
			assertThat(running.get()).isEqualTo("ended");
		});
		assertThat(ran).hasValue(0);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void queuedWritesCommitBeforeTheDataSourceCloses(boolean stoppedFirst) {
		String url = "jdbc:h2:mem:writes" + stoppedFirst + ";DB_CLOSE_DELAY=-1";
		JdbcTemplate outside = new JdbcTemplate(new DriverManagerDataSource(url));
		outside.execute("create table writes (id int)");
		with("executors.work.thresholds.cpu=0.5", "executors.work.min-concurrency=0")
			.withBean(ResourceMonitor.class, () -> () -> Map.of("cpu", 1.0))
			.withBean(HikariDataSource.class,
					() -> DataSourceBuilder.create().type(HikariDataSource.class).url(url).build())
			.run((context) -> {
				JdbcTemplate jdbc = new JdbcTemplate(context.getBean(HikariDataSource.class));
				if (stoppedFirst) {
					context.stop();
				}
				for (int i = 0; i < 20; i++) {
					context.getBean(Jobs.class).fire(() -> jdbc.update("insert into writes values (1)"));
				}
				await().until(() -> stoppedFirst || queue(context, "work").snapshot().heldBy() != null);
			});
		assertThat(outside.queryForObject("select count(*) from writes", Integer.class)).isEqualTo(20);
	}

	@Test
	void executorsDrainSideBySideAndTakeEachOthersFollowUpWork(CapturedOutput output) {
		List<Future<Future<String>>> results = new ArrayList<>();
		with("executors.work=", "executors.second=", "executors.third=").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			List<ManagedQueue> queues = context.getBean(Queues.class).all();
			CyclicBarrier allDraining = new CyclicBarrier(3);
			for (ManagedQueue queue : queues) {
				results.add(context.getBean(queue.name(), ExecutorService.class).submit(() -> {
					await().until(
							() -> queues.stream().allMatch((each) -> each.snapshot().state() == QueueState.DRAINING));
					allDraining.await();
					return jobs.future(() -> "followed");
				}));
			}
		});
		assertThat(results).allSatisfy((result) -> assertThat(result.get().get()).isEqualTo("followed"));
		assertThat(output.getAll()).containsOnlyOnce("Queue 'second' shut down (drain): complete");
	}

	@Test
	void drainAbortsAtItsTimeoutEvenIfATaskIgnoresInterrupts(CapturedOutput output) {
		CompletableFuture<Void> stubborn = new CompletableFuture<>();
		CompletableFuture<Throwable> interrupted = new CompletableFuture<>();
		with("executors.work.shutdown.timeout=2s").run((context) -> {
			Jobs jobs = context.getBean(Jobs.class);
			ManagedQueue queue = queue(context, "work");
			Future<String> brief = jobs.future(this.app::hold);
			jobs.fire(stubborn::join);
			jobs.fire(() -> interrupted.complete(catchThrowable(() -> Thread.sleep(60_000))));
			await().until(() -> queue.snapshot().running() == 3);
			context.close();
			assertThat(brief.get()).isEqualTo("released");
			assertThat(interrupted.get()).isInstanceOf(InterruptedException.class);
			assertThat(queue.snapshot().lastShutdown().complete()).isFalse();
			stubborn.complete(null);
		});
		assertThat(output.getAll()).containsOnlyOnce("Queue 'work' shut down (drain): incomplete");
	}

	@Test
	void stopKeepsWorkUntilStartAndRespectsTheApplicationsOwnPause() {
		with("executors.work=", "executors.other=").run((context) -> {
			queue(context, "other").pause();
			context.stop();
			Future<String> kept = context.getBean(Jobs.class).future(() -> "ran");
			assertThat(queue(context, "work").snapshot()).extracting(QueueSnapshot::state, QueueSnapshot::queued)
				.containsExactly(QueueState.PAUSED, 1);
			context.start();
			assertThat(kept.get()).isEqualTo("ran");
			assertThat(queue(context, "other").snapshot().state()).isEqualTo(QueueState.PAUSED);
			assertThat(context.getBean(Queues.class).resources().get("heap")).isNotNaN();
		});
	}

	@Test
	void workSubmittedDuringAFailedStartUpStillEnds() {
		List<Future<String>> submitted = new ArrayList<>();
		List<ExecutorService> executors = new ArrayList<>();
		with("executors.work=").withInitializer(
				(context) -> ((GenericApplicationContext) context).registerBean("failing", Object.class, () -> {
					executors.add(context.getBean("work", ExecutorService.class));
					submitted.add(executors.get(0).submit(() -> "ran"));
					throw new IllegalStateException("no start");
				}))
			.run((context) -> assertThat(context).hasFailed());
		assertThat(submitted.get(0)).isDone();
		assertThat(executors.get(0).isTerminated()).isTrue();
	}

	@Test
	void queueThatABeanAddsGetsMetersAndTheJointShutdown() {
		BackpressureExecutor added = BackpressureExecutor.builder("added").build();
		this.app.with().withBean(SimpleMeterRegistry.class).run((context) -> {
			QueueRegistry registry = context.getBean(QueueRegistry.class);
			registry.add(added.queue());
			assertThat(context.getBean(MeterRegistry.class)
				.get("backpressure.queued")
				.tag("queue", "added")
				.gauge()
				.value()).isZero();
			assertThatThrownBy(() -> registry.add(added.queue())).hasMessageContaining("used twice");
		});
		assertThat(added.isTerminated()).isTrue();
	}

	@Test
	void withNoQueueNoThreadStartsAndAsyncStaysOff() {
		Set<Thread> before = Thread.getAllStackTraces().keySet();
		with("defaults.capacity=5").run((context) -> {
			assertThat(AopUtils.isAopProxy(context.getBean(Jobs.class))).isFalse();
			assertThat(Thread.getAllStackTraces().keySet()).filteredOn((thread) -> !before.contains(thread))
				.noneMatch((thread) -> thread.getName().startsWith("backpressure"));
		});
	}

	@Test
	void disabledBacksOffWithoutCheckingAnything() {
		with("enabled=false", "executors.work.capcity=0")
			.run((context) -> assertThat(context).doesNotHaveBean(Queues.class).doesNotHaveBean("work"));
	}

}
