package io.github.backpressure.postgres;

import java.sql.Connection;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.TestApplication;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.awaitility.Awaitility.await;

/** What a task's outcome says is what the database holds. */
class StoppedTaskTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private ApplicationContextRunner runner(String type) {
		SharedPostgres.SERVER.execute("drop table if exists stopped; create table stopped (id int)");
		return this.app.with("executors.work.type=" + type, "executors.work.timeout=2s")
			.withBean(Jobs.class)
			.withBean("outer", TaskExecutorAdapter.class, () -> new TaskExecutorAdapter((task) -> this.work.execute(task)))
			.withBean(HikariDataSource.class, () -> {
				HikariDataSource pool = new HikariDataSource();
				pool.setJdbcUrl(SharedPostgres.SERVER.url());
				return pool;
			});
	}

	@ParameterizedTest
	@ValueSource(strings = { "elastic", "resource-constraining" })
	void timeoutCancelsTheStatementAndRollsBack(String type) {
		runner(type).run((context) -> {
			DataSource pool = context.getBean(DataSource.class);
			JdbcTemplate jdbc = new JdbcTemplate(pool);
			assertTimesOut(context, context.getBean(Jobs.class)
				.run(() -> new TransactionTemplate(new DataSourceTransactionManager(pool)).execute((status) -> {
					jdbc.execute("select pg_sleep(60)");
					return jdbc.update("insert into stopped values (1)");
				})));
			assertThat(jdbc.queryForList("select * from stopped")).isEmpty();
		});
	}

	@Test
	void commitThatWasSentCompletesTheTask() {
		runner("elastic").run((context) -> {
			SharedPostgres.SERVER.execute("create or replace function stopped_slow() returns trigger language plpgsql"
					+ " as 'begin perform pg_sleep(3); return null; end'; create constraint trigger slow after insert"
					+ " on stopped initially deferred for each row execute function stopped_slow()");
			DataSource pool = context.getBean(DataSource.class);
			JdbcTemplate jdbc = new JdbcTemplate(pool);
			jdbc.execute("select 1");
			assertThat(context.getBean(Jobs.class)
				.run(() -> new TransactionTemplate(new DataSourceTransactionManager(pool))
					.execute((status) -> jdbc.update("insert into stopped values (1)")))
				.get(30, TimeUnit.SECONDS)).isEqualTo(1);
		});
	}

	@Test
	void connectionClosedThroughItsMetadataGivesTheShareBack() {
		runner("resource-constraining").run((context) -> {
			for (int i = 0; i < 12; i++) {
				assertThat(context.getBean(Jobs.class).run(() -> {
					Connection connection = context.getBean(DataSource.class).getConnection();
					Connection reached = connection.getMetaData().getSchemas().getStatement().getConnection();
					assertThat(reached).isSameAs(connection).isSameAs(connection.getMetaData().getConnection());
					reached.unwrap(Connection.class).close();
					return connection.isClosed();
				}).get(30, TimeUnit.SECONDS)).isEqualTo(true);
			}
		});
	}

	@Test
	void noAttemptStartsAfterTheTimeout() {
		runner("elastic").withUserConfiguration(Retries.class).run((context) -> {
			AtomicInteger attempts = new AtomicInteger();
			assertTimesOut(context, context.getBean(Jobs.class).retry(() -> {
				attempts.incrementAndGet();
				return this.app.hold();
			}));
			assertThat(attempts).hasValue(1);
		});
	}

	@Test
	void voidMethodFailsBehindAnotherExecutor() {
		runner("elastic")
			.run((context) -> {
				this.work = context.getBean("work", java.util.concurrent.Executor.class);
				context.getBean(Jobs.class).fail();
				awaitOutcome(context, Outcome.FAILED);
			});
	}

	private java.util.concurrent.Executor work = Runnable::run;

	private static void assertTimesOut(ApplicationContext context, CompletableFuture<?> job) {
		assertThatException().isThrownBy(() -> job.get(30, TimeUnit.SECONDS)).withCauseInstanceOf(TimeoutException.class);
		awaitOutcome(context, Outcome.TIMED_OUT);
	}

	private static void awaitOutcome(ApplicationContext context, Outcome outcome) {
		await().untilAsserted(() -> assertThat(TestApplication.queue(context, "work").snapshot().outcomes()).containsEntry(outcome, 1L));
	}

	@EnableRetry(proxyTargetClass = true)
	static class Retries {

	}

	static class Jobs {

		@Async("work")
		public CompletableFuture<Object> run(Callable<Object> work) throws Exception {
			return CompletableFuture.completedFuture(work.call());
		}

		@Async("work")
		@Retryable
		public CompletableFuture<Object> retry(Callable<Object> work) throws Exception {
			return run(work);
		}

		@Async("outer")
		public void fail() {
			throw new IllegalStateException("Expected");
		}

	}

}
