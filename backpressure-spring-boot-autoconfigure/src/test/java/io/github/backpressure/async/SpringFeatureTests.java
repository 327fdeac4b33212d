package io.github.backpressure.async;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.Outcome;
import io.github.backpressure.Queues;
import io.github.backpressure.autoconfigure.Jobs;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

/** The examples of {@code docs/spring.md}. Modulith's is in the consumer application. */
class SpringFeatureTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner transactional(String... properties) {
		return this.app.with(properties)
			.withConfiguration(
					AutoConfigurations.of(DataSourceAutoConfiguration.class, JdbcTemplateAutoConfiguration.class,
							DataSourceTransactionManagerAutoConfiguration.class, TransactionAutoConfiguration.class));
	}

	@Test
	void scheduledMethodRunsOnTheExecutorAndSkipsTicksWhileItRuns() {
		this.app.with("executors.cleanup.capacity=1", "executors.cleanup.overflow=drop-newest")
			.withConfiguration(AutoConfigurations.of(TaskSchedulingAutoConfiguration.class))
			.withPropertyValues("cleanup.interval=10ms")
			.withBean(Cleanup.class, this.app)
			.withUserConfiguration(Scheduling.class)
			.run((context) -> {
				this.app.awaitHeld(1);
				await().until(() -> queue(context, "cleanup").snapshot().count(Outcome.DROPPED) >= 2);
				assertThat(queue(context, "cleanup").snapshot().running()).isOne();
				this.app.release();
				this.app.awaitHeld(1);
			});
	}

	@Test
	void transactionalListenerRunsOnTheExecutorAfterACommitOnly() {
		transactional("executors.mail=").withBean(Receipts.class).run((context) -> {
			TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
			transaction.executeWithoutResult((status) -> {
				context.publishEvent(new OrderPlaced());
				status.setRollbackOnly();
			});
			transaction.executeWithoutResult((status) -> {
				context.publishEvent(new OrderPlaced());
				assertThat(queue(context, "mail").snapshot().submitted()).isZero();
			});
			assertThat(context.getBean(Receipts.class).threads().poll(30, TimeUnit.SECONDS)).contains("mail");
			assertThat(queue(context, "mail").snapshot().submitted()).isOne();
		});
	}

	@Test
	void refusalAfterACommitDoesNotReachThePublisher() {
		transactional("executors.mail.capacity=1").withBean(Receipts.class).run((context) -> {
			queue(context, "mail").pause();
			context.getBean(TransactionTemplate.class).executeWithoutResult((status) -> {
				context.publishEvent(new OrderPlaced());
				context.publishEvent(new OrderPlaced());
			});
			assertThat(queue(context, "mail").snapshot().count(Outcome.REJECTED)).isOne();
		});
	}

	@Test
	void callerRunsJoinsTheCallersTransaction() {
		transactional("executors.work.capacity=1", "executors.work.overflow=caller-runs").withBean(Jobs.class)
			.run((context) -> {
				JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
				jdbc.execute("create table audit (thread varchar(20))");
				queue(context, "work").pause();
				context.getBean(TransactionTemplate.class).executeWithoutResult((status) -> {
					insert(context.getBean(Jobs.class), jdbc, "worker");
					insert(context.getBean(Jobs.class), jdbc, "caller");
					assertThat(jdbc.queryForList("select * from audit", String.class)).containsExactly("caller");
					status.setRollbackOnly();
				});
				queue(context, "work").resume();
				context.getBean(Queues.class).awaitIdle(Duration.ofSeconds(30));
				assertThat(jdbc.queryForList("select * from audit", String.class)).containsExactly("worker");
			});
	}

	private static void insert(Jobs jobs, JdbcTemplate jdbc, String thread) {
		assertThatNoException().isThrownBy(() -> jobs.fire(() -> jdbc.update("insert into audit values (?)", thread)));
	}

	record OrderPlaced() {
	}

	@Configuration(proxyBeanMethods = false)
	@EnableScheduling
	static class Scheduling {

	}

	static class Cleanup {

		private final TestApplication app;

		Cleanup(TestApplication app) {
			this.app = app;
		}

		@Async("cleanup")
		@Scheduled(fixedRateString = "${cleanup.interval}")
		public void purge() throws InterruptedException {
			deleteExpiredRows();
		}

		private void deleteExpiredRows() throws InterruptedException {
			this.app.hold();
		}

	}

	static class Receipts {

		private final BlockingQueue<String> threads = new LinkedBlockingQueue<>();

		@Async("mail")
		@TransactionalEventListener
		public void on(OrderPlaced event) {
			sendReceipt();
		}

		private void sendReceipt() {
			this.threads.add(Thread.currentThread().getName());
		}

		public BlockingQueue<String> threads() {
			return this.threads;
		}

	}

}
