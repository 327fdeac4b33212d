package io.github.backpressure.postgres;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.channel.Channel;
import io.github.backpressure.channel.Channels;
import io.github.backpressure.executor.BackpressureExecutor;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.jdbc.PgConnection;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.retry.RetryPolicy;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** What a task's outcome says is what the database holds. */
class StoppedTaskTests {

	private static final String INSERT = "insert into stopped values (1)";

	private static final String SLEEP = "select pg_sleep(60) as stopped";

	@RegisterExtension
	final TestApplication app = new TestApplication();

	private final JdbcTemplate observer = new JdbcTemplate(new DriverManagerDataSource(SharedPostgres.SERVER.url()));

	private final AtomicInteger attempts = new AtomicInteger();

	@BeforeEach
	void createTable() {
		this.observer.execute("drop table if exists stopped; create table stopped (id int)");
	}

	@ParameterizedTest
	@CsvSource({ "elastic,TIMEOUT", "elastic,CANCEL", "elastic,ABORT", "resource-constraining,TIMEOUT",
			"resource-constraining,CANCEL", "resource-constraining,ABORT" })
	void runningStatementIsCancelledAndRolledBack(String type, Stop stop) {
		runner(type).run((context) -> {
			CompletableFuture<?> job = submit(context, () -> transaction(context, INSERT, SLEEP, INSERT));
			awaitSleep();
			stop(context, job, stop);
			assertThat(rows()).isZero();
		});
	}

	@Test
	void timeoutOfAChannelCancelsTheStatementAndRollsBack() {
		withPool("channels.work.timeout=1h").withUserConfiguration(Statements.class).run((context) -> {
			context.getBean(Statements.class).channel.send(SLEEP).orThrow();
			awaitSleep();
			timeOut(context);
			awaitOutcome(context, Outcome.TIMED_OUT);
			assertThat(rows()).isZero();
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "auto-commit", "batch", "commit", "setAutoCommit" })
	void taskThatSwallowsTheInterruptCommitsNothing(String way) {
		runner("elastic").run((context) -> assertCommitsNothing(context, () -> {
			try (Connection connection = context.getBean(DataSource.class).getConnection();
					Statement statement = connection.createStatement()) {
				if (way.equals("commit") || way.equals("setAutoCommit")) {
					connection.setAutoCommit(false);
					statement.execute(INSERT);
				}
				statement.addBatch(INSERT);
				swallowInterrupt();
				switch (way) {
					case "auto-commit" -> statement.execute(INSERT);
					case "batch" -> statement.executeBatch();
					case "commit" -> connection.commit();
					default -> connection.setAutoCommit(true);
				}
				return way;
			}
		}));
	}

	@ParameterizedTest
	@EnumSource
	void runningAutoCommitWriteIsCancelled(Stop stop) {
		runner("elastic").run((context) -> {
			CompletableFuture<?> job = submit(context, () -> new JdbcTemplate(context.getBean(DataSource.class))
				.update("insert into stopped select 1 from pg_sleep(60)"));
			awaitSleep();
			stop(context, job, stop);
			assertThat(rows()).isZero();
		});
	}

	@Test
	void newInnerTransactionCommitsNothing() {
		runner("resource-constraining").run((context) -> {
			DataSource pool = context.getBean(DataSource.class);
			TransactionTemplate own = new TransactionTemplate(new DataSourceTransactionManager(pool));
			own.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
			assertCommitsNothing(context, () -> own.execute((outer) -> {
				new JdbcTemplate(pool).update(INSERT);
				return own.execute((inner) -> new JdbcTemplate(pool).update(INSERT) + swallowInterrupt());
			}));
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void jpaCommitsNothing(boolean flushed) {
		runner("elastic").run((context) -> {
			LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
			bean.setDataSource(context.getBean(DataSource.class));
			bean.setManagedTypes(PersistenceManagedTypes.of(Row.class.getName()));
			bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
			bean.afterPropertiesSet();
			try (EntityManagerFactory factory = bean.getObject()) {
				var entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
				assertCommitsNothing(context,
						() -> new TransactionTemplate(new JpaTransactionManager(factory)).execute((status) -> {
							entities.persist(new Row());
							if (flushed) {
								entities.flush();
							}
							return swallowInterrupt();
						}));
			}
		});
	}

	@ParameterizedTest
	@EnumSource
	void commitThatWasSentCompletesTheTask(Stop stop) {
		runner("elastic").withPropertyValues("backpressure.executors.work.shutdown.timeout=1ms").run((context) -> {
			this.observer.execute("create or replace function stopped_slow() returns trigger language plpgsql"
					+ " as 'begin perform pg_sleep(3); return null; end'; create constraint trigger slow after insert"
					+ " on stopped initially deferred for each row execute function stopped_slow()");
			CompletableFuture<?> job = submit(context, () -> transaction(context, INSERT));
			awaitSleep();
			switch (stop) {
				case TIMEOUT -> timeOut(context);
				case CANCEL -> assertThat(job.cancel(true)).isFalse();
				case ABORT -> {
					context.close();
					assertThat(job).isCompleted();
				}
			}
			assertThat(job.get(30, TimeUnit.SECONDS)).isEqualTo("committed");
			assertThat(rows()).isOne();
		});
	}

	@ParameterizedTest
	@EnumSource
	void loopOfCommitsEndsWithItsOutcome(Stop stop) {
		runner("elastic").run((context) -> {
			CompletableFuture<?> job = submit(context, () -> {
				while (true) {
					transaction(context, INSERT);
					new JdbcTemplate(context.getBean(DataSource.class)).update(INSERT);
				}
			});
			CompletableFuture<Integer> rowsAtOutcome = job.handle((value, failure) -> rows());
			await().until(() -> rows() > 2);
			stop(context, job, stop);
			assertThat(rowsAtOutcome.get(30, TimeUnit.SECONDS)).isEqualTo(rows());
		});
	}

	@ParameterizedTest
	@ValueSource(classes = { FrameworkRetries.class, SpringRetries.class })
	void retryableStartsNoFurtherAttempt(Class<?> retries) {
		runner("elastic").withUserConfiguration(retries).run((context) -> {
			CompletableFuture<?> job = context.getBean(Jobs.class).retry(() -> {
				this.attempts.incrementAndGet();
				return this.app.hold();
			});
			this.app.awaitHeld(1);
			stop(context, job, Stop.TIMEOUT);
			assertThat(this.attempts).hasValue(1);
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "framework", "spring-retry", "loop" })
	void retriesOfAStatementEndInTheirBackOff(String kind) {
		runner("elastic").run((context) -> {
			Callable<Object> attempt = () -> {
				this.attempts.incrementAndGet();
				return transaction(context, SLEEP);
			};
			CompletableFuture<?> job = submit(context, () -> switch (kind) {
				case "framework" -> new RetryTemplate(RetryPolicy.withDefaults()).execute(attempt::call);
				case "spring-retry" -> org.springframework.retry.support.RetryTemplate.builder()
					.fixedBackoff(100)
					.build()
					.execute((retry) -> attempt.call());
				default -> retryForEver(attempt);
			});
			awaitSleep();
			stop(context, job, Stop.TIMEOUT);
			assertThat(this.attempts).hasValue(1);
		});
	}

	@Test
	void taskThatSwallowsAnInterruptGetsAnother() {
		runner("elastic")
			.run((context) -> assertCommitsNothing(context, () -> swallowInterrupt() + swallowInterrupt()));
	}

	@Test
	void metadataAndCursorsLeadBackToTheTasksConnection() {
		this.observer.execute("create or replace function stopped_cursor() returns refcursor language plpgsql"
				+ " as 'declare c refcursor; begin open c for select 1; return c; end'");
		runner("resource-constraining").run((context) -> assertShareComesBack(context, (connection) -> {
			connection.setAutoCommit(false);
			CallableStatement call = connection.prepareCall("{? = call stopped_cursor()}");
			call.registerOutParameter(1, Types.REF_CURSOR);
			call.execute();
			ResultSet cursors = connection.createStatement().executeQuery("select stopped_cursor()");
			cursors.next();
			assertThat(connection).isSameAs(((ResultSet) call.getObject(1)).getStatement().getConnection())
				.isSameAs(((ResultSet) cursors.getObject(1)).getStatement().getConnection())
				.isSameAs(connection.getMetaData().getSchemas().getStatement().getConnection());
			assertThat(connection.unwrap(Connection.class)).isInstanceOf(PgConnection.class);
			return connection.getMetaData().getConnection();
		}));
	}

	@Test
	void closingThePoolsOwnHandleGivesTheShareBack() {
		this.app.with("executors.work.type=resource-constraining")
			.withBean(Jobs.class)
			.withBean(BasicDataSource.class, () -> {
				BasicDataSource pool = new BasicDataSource();
				pool.setUrl(SharedPostgres.SERVER.url());
				return pool;
			})
			.run((context) -> assertShareComesBack(context, (connection) -> {
				assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
				return connection.unwrap(Connection.class);
			}));
	}

	@Test
	void elasticExecutorWithoutATimeoutWrapsNoDataSource() {
		withPool("executors.work.type=elastic").run(
				(context) -> assertThat(context.getBean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class));
	}

	@Test
	void voidMethodFailsBehindAnotherExecutor() {
		CompletableFuture<Executor> work = new CompletableFuture<>();
		runner("elastic").withBean(FailingJob.class)
			.withBean("outer", TaskExecutorAdapter.class,
					() -> new TaskExecutorAdapter((task) -> work.join().execute(task)))
			.run((context) -> {
				work.complete(context.getBean("work", Executor.class));
				context.getBean(FailingJob.class).fail();
				awaitOutcome(context, Outcome.FAILED);
			});
	}

	private ApplicationContextRunner runner(String type) {
		return withPool("executors.work.type=" + type, "executors.work.timeout=1h").withBean(Jobs.class);
	}

	private ApplicationContextRunner withPool(String... properties) {
		return this.app.with(properties).withBean(HikariDataSource.class, () -> {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl(SharedPostgres.SERVER.url());
			pool.setMinimumIdle(0);
			return pool;
		});
	}

	private void assertCommitsNothing(ApplicationContext context, Callable<Object> work) throws Exception {
		CompletableFuture<?> job = submit(context, work);
		this.app.awaitHeld(1);
		stop(context, job, Stop.TIMEOUT);
		assertThat(rows()).isZero();
	}

	/** Runs more tasks than the pool has connections. */
	private static void assertShareComesBack(ApplicationContext context, Detour detour) throws Exception {
		for (int i = 0; i < 12; i++) {
			assertThat(submit(context, () -> {
				Connection connection = context.getBean(DataSource.class).getConnection();
				detour.from(connection).close();
				return connection.isClosed();
			}).get(30, TimeUnit.SECONDS)).isEqualTo(true);
		}
	}

	private String swallowInterrupt() {
		try {
			return this.app.hold();
		}
		catch (InterruptedException ex) {
			return "swallowed";
		}
	}

	private static Object retryForEver(Callable<Object> attempt) throws Exception {
		while (true) {
			try {
				return attempt.call();
			}
			catch (DataAccessException ex) {
				Thread.sleep(100);
			}
		}
	}

	private static Object transaction(ApplicationContext context, String... statements) {
		DataSource pool = context.getBean(DataSource.class);
		return new TransactionTemplate(new DataSourceTransactionManager(pool)).execute((status) -> {
			for (String sql : statements) {
				new JdbcTemplate(pool).execute(sql);
			}
			return "committed";
		});
	}

	private static CompletableFuture<Object> submit(ApplicationContext context, Callable<Object> work)
			throws Exception {
		return context.getBean(Jobs.class).run(work);
	}

	/**
	 * Returns once the task has left its thread, which is when its outcome is counted.
	 */
	private static void stop(ApplicationContext context, CompletableFuture<?> job, Stop stop) {
		switch (stop) {
			case TIMEOUT -> timeOut(context);
			case CANCEL -> job.cancel(true);
			case ABORT -> context.getBean("work", BackpressureExecutor.class).shutdownNow();
		}
		awaitOutcome(context, stop.outcome);
		await().until(job::isCompletedExceptionally);
	}

	private static void timeOut(ApplicationContext context) {
		TestApplication.queue(context, "work").reconfigure((settings) -> settings.timeout(Duration.ofMillis(1)));
	}

	private static void awaitOutcome(ApplicationContext context, Outcome outcome) {
		ManagedQueue queue = TestApplication.queue(context, "work");
		await().untilAsserted(() -> assertThat(queue.snapshot().outcomes()).containsEntry(outcome, 1L));
	}

	private void awaitSleep() {
		await().until(() -> !this.observer
			.queryForList(
					"select pid from pg_stat_activity" + " where wait_event = 'PgSleep' and query ~ 'stopped|COMMIT'")
			.isEmpty());
	}

	private int rows() {
		return this.observer.queryForList("select id from stopped").size();
	}

	enum Stop {

		TIMEOUT(Outcome.TIMED_OUT), CANCEL(Outcome.CANCELLED), ABORT(Outcome.ABORTED);

		private final Outcome outcome;

		Stop(Outcome outcome) {
			this.outcome = outcome;
		}

	}

	interface Detour {

		Connection from(Connection connection) throws Exception;

	}

	@Entity(name = "stopped")
	static class Row {

		@Id
		int id = 1;

	}

	static class Statements {

		final Channel<String, Object> channel;

		Statements(Channels channels, ApplicationContext context) {
			this.channel = channels.named("work", String.class)
				.build((sql, attempt) -> transaction(context, INSERT, sql, INSERT));
		}

	}

	@EnableResilientMethods
	static class FrameworkRetries {

	}

	@EnableRetry(proxyTargetClass = true)
	static class SpringRetries {

	}

	static class Jobs {

		@Async("work")
		public CompletableFuture<Object> run(Callable<Object> work) throws Exception {
			return CompletableFuture.completedFuture(work.call());
		}

		@Async("work")
		@Retryable(delay = 0)
		@org.springframework.retry.annotation.Retryable
		public CompletableFuture<Object> retry(Callable<Object> work) throws Exception {
			return run(work);
		}

	}

	static class FailingJob {

		@Async("outer")
		public void fail() {
			throw new IllegalStateException("Expected");
		}

	}

}
