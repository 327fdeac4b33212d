package io.github.backpressure.async;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Outcome;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.internal.adapter.actuate.BackpressureMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

import static io.github.backpressure.autoconfigure.TestApplication.failure;
import static io.github.backpressure.autoconfigure.TestApplication.queue;
import static io.github.backpressure.executor.TestExecutors.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class QueuedTests {

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@Test
	void theCallerWaitsBeforeItsTransactionTakesAConnection() {
		this.app.with("executors.exports.max-concurrency=1")
			.withUserConfiguration(Database.class)
			.withBean(Reports.class)
			.run((context) -> {
				MeterRegistry meters = new SimpleMeterRegistry();
				context.getBean(BackpressureMetrics.class).bindTo(meters);
				queue(context, "exports").pause();
				FutureTask<Thread> call = new FutureTask<>(context.getBean(Reports.class)::inTransaction);
				Thread caller = new Thread(call);
				caller.start();
				eventually(() -> assertThat(queue(context, "exports").snapshot().queued()).isOne());
				assertThat(context.getBean(HikariDataSource.class).getHikariPoolMXBean()).as("the unopened pool")
					.isNull();
				queue(context, "exports").resume();
				assertThat(call.get(30, TimeUnit.SECONDS)).isSameAs(caller);
				assertThat(queue(context, "exports").outcomesByKind())
					.isEqualTo(Map.of(Reports.class.getName() + "#inTransaction", Map.of(Outcome.COMPLETED, 1L)));
				assertThat(meters.get("backpressure.run").timer().count()).isOne();
			});
	}

	@Test
	void aTimeoutKeepsTheCallersTransactionFromCommitting() {
		this.app.with("executors.exports.timeout=300ms")
			.withUserConfiguration(Database.class)
			.withBean(Reports.class)
			.run((context) -> {
				TransactionTemplate outer = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
				assertThatThrownBy(() -> outer
					.executeWithoutResult((status) -> assertThatThrownBy(context.getBean(Reports.class)::outlastTimeout)
						.hasCauseInstanceOf(TimeoutException.class)))
					.isInstanceOf(UnexpectedRollbackException.class);
			});
	}

	@Test
	void theMethodsExceptionAndARefusalReachTheCaller() {
		this.app.with("executors.exports.capacity=1").withBean(Reports.class).run((context) -> {
			Reports reports = context.getBean(Reports.class);
			assertThatThrownBy(() -> reports.call(() -> {
				throw new IOException("No such report");
			})).isInstanceOf(IOException.class);
			context.getBean("exports", ExecutorService.class).submit(this.app::hold);
			assertThatThrownBy(() -> reports.call(() -> "report")).isInstanceOf(TaskRefusedException.class)
				.hasMessageContaining("'exports'");
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void anInterfaceMayCarryTheAnnotation(boolean classProxies) {
		this.app.with("executors.exports.capacity=1")
			.withPropertyValues("spring.aop.proxy-target-class=" + classProxies, "report.executor=exports")
			.withBean(TextRenderer.class)
			.run((context) -> {
				Renderer<String> renderer = context.getBean(TextRendering.class);
				assertThat(renderer.render("text")).isEqualTo("text");
				assertThat(queue(context, "exports").outcomesByKind())
					.containsOnlyKeys(TextRenderer.class.getName() + "#render");
			});
	}

	@Test
	void aSynchronousExecutorNeverWaits() {
		this.app.with("executors.exports.synchronous=true").withBean(Reports.class).run((context) -> {
			queue(context, "exports").pause();
			assertThat(context.getBean(Reports.class).call(() -> "report")).isEqualTo("report");
		});
	}

	@ParameterizedTest
	@CsvSource({ "executors.export.capacity=1, false", "executors.export.capacity=1, true", "enabled=true, false" })
	void aWrongNameStopsStartUp(String property, boolean lazy) {
		this.app.with(property)
			.withBean("reports", Reports.class, Reports::new, (definition) -> definition.setLazyInit(lazy))
			.run((context) -> assertThat(failure(context)).contains(Reports.class.getName() + "#",
					"@Queued(\"exports\")", "backpressure.executors.exports"));
	}

	@ParameterizedTest
	@MethodSource
	void aMethodThatCannotWorkStopsStartUp(Class<?> bean, String cause) {
		this.app.with("executors.exports.capacity=1")
			.withBean(bean)
			.run((context) -> assertThat(failure(context)).contains(bean.getName() + "#report", cause));
	}

	static Stream<Arguments> aMethodThatCannotWorkStopsStartUp() {
		return Stream.of(Arguments.of(AlsoAsync.class, "also @Async"), Arguments.of(InAsyncClass.class, "also @Async"),
				Arguments.of(Final.class, "cannot intercept"), Arguments.of(UnknownKey.class, "@TaskKey"));
	}

	static class Reports {

		@Queued("exports")
		@Transactional
		public Thread inTransaction() {
			assertThat(TransactionSynchronizationManager.isActualTransactionActive()).isTrue();
			return Thread.currentThread();
		}

		@Queued("exports")
		@Transactional
		public void outlastTimeout() throws InterruptedException {
			new CountDownLatch(1).await();
		}

		@Queued("exports")
		public Object call(Callable<?> report) throws Exception {
			return report.call();
		}

	}

	interface Renderer<T> {

		@Queued("${report.executor}")
		T render(T input);

	}

	interface TextRendering extends Renderer<String> {

	}

	static class TextRenderer implements TextRendering {

		@Override
		public String render(String input) {
			return input;
		}

	}

	static class AlsoAsync {

		@Async("exports")
		@Queued("exports")
		public void report() {
		}

	}

	@Async("exports")
	static class InAsyncClass {

		@Queued("exports")
		public void report() {
		}

	}

	static class Final {

		@Queued("exports")
		public final void report() {
		}

	}

	static class UnknownKey {

		@Queued("exports")
		@TaskKey("#tenant")
		public void report() {
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableTransactionManagement
	static class Database {

		@Bean
		HikariDataSource dataSource() {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl("jdbc:h2:mem:");
			return pool;
		}

		@Bean
		DataSourceTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

	}

}
