package io.github.backpressure.postgres;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.Queues;
import io.github.backpressure.async.TaskKey;
import io.github.backpressure.autoconfigure.TestApplication;
import io.github.backpressure.fixtures.PostgresServer;
import io.github.backpressure.forked.ForkedJvm;
import io.github.backpressure.internal.adapter.actuate.QueuesHealth;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.postgresql.Bucket4jPostgreSQL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/** {@code shared-rate}, through Bucket4j on PostgreSQL. */
class FleetRateTests {

	private static final int INSTANCES = 3;

	private static final int EACH = 20;

	private static final int RATE = 20;

	@RegisterExtension
	final TestApplication app = new TestApplication();

	@TempDir
	Path directory;

	@Test
	void threeJvmsKeepOneRateAndOneForEachKey() throws Exception {
		SharedPostgres.SERVER.execute("""
				create table bucket (id text primary key, state bytea);
				create table instance (at timestamptz default clock_timestamp());
				create table started (rate text, at timestamptz default clock_timestamp())""");
		try (ForkedJvm first = start(); ForkedJvm second = start(); ForkedJvm third = start()) {
			for (ForkedJvm jvm : List.of(first, second, third)) {
				jvm.awaitSuccess();
			}
		}

		// Each JVM alone would take a third as long. A slow machine only takes longer.
		List<Map<String, Object>> rates = new JdbcTemplate(new DriverManagerDataSource(SharedPostgres.SERVER.url()))
			.queryForList(
					"select rate, count(*)::int as starts, extract(epoch from max(at) - (select max(at) from instance))::float8 as seconds from started group by rate");
		assertThat(rates).hasSize(3).allSatisfy((rate) -> {
			assertThat(rate).containsEntry("starts", INSTANCES * EACH);
			assertThat((Double) rate.get("seconds")).isGreaterThanOrEqualTo((INSTANCES * EACH - 1.0) / RATE);
		});
	}

	private ForkedJvm start() throws IOException {
		return new ForkedJvm(this.directory, Service.class, "--url=" + SharedPostgres.SERVER.url(),
				"--backpressure.defaults.shared-rate=true", "--backpressure.executors.partner.rate=" + RATE + "/s",
				"--backpressure.executors.webhooks.per-key.rate=" + RATE + "/s");
	}

	@Test
	void workWaitsWhileTheDatabaseIsDownAndHealthSaysWhy() throws Exception {
		try (PostgresServer server = new PostgresServer(Optional.empty())) {
			server.execute("create table bucket (id bigint primary key, state bytea)");
			this.app.with("executors.partner.rate=100/s", "executors.partner.shared-rate=true")
				.withPropertyValues("url=" + server.url())
				.withUserConfiguration(Pool.class, NumberedBuckets.class)
				.run((context) -> {
					ExecutorService partner = context.getBean("partner", ExecutorService.class);
					partner.submit(() -> "before").get(30, TimeUnit.SECONDS);

					server.crash();
					List<Future<Integer>> calls = IntStream.range(0, EACH)
						.mapToObj((call) -> partner.submit(() -> call))
						.toList();
					await().atMost(Duration.ofSeconds(30))
						.untilAsserted(() -> assertThat(
								QueuesHealth.of(context.getBean(Queues.class), context.getBean(PressureWatch.class))
									.details()
									.get("partner"))
							.hasFieldOrPropertyWithValue("reason", "held by shared-rate: its store does not answer"));
					assertThat(calls).noneMatch(Future::isDone);

					server.start();
					for (Future<Integer> call : calls) {
						call.get(60, TimeUnit.SECONDS);
					}
				});
		}
	}

	static class Service {

		public static void main(String[] arguments) {
			ApplicationContext context = ForkedJvm.application(Pool.class, SharedRates.class, Calls.class)
				.run(arguments);
			JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
			jdbc.update("insert into instance default values");
			await().atMost(Duration.ofSeconds(60))
				.until(() -> jdbc.queryForObject("select count(*) from instance", Integer.class) == INSTANCES);
			Calls calls = context.getBean(Calls.class);
			List<CompletableFuture<Integer>> results = new ArrayList<>();
			for (int i = 0; i < EACH; i++) {
				results
					.addAll(List.of(calls.partner(jdbc), calls.webhook(jdbc, "acme"), calls.webhook(jdbc, "globex")));
			}
			results.forEach(CompletableFuture::join);
			System.exit(0);
		}

	}

	static class Calls {

		@Async("partner")
		public CompletableFuture<Integer> partner(JdbcTemplate jdbc) {
			return webhook(jdbc, "partner");
		}

		@Async("webhooks")
		@TaskKey("#tenant")
		public CompletableFuture<Integer> webhook(JdbcTemplate jdbc, String tenant) {
			return CompletableFuture.completedFuture(jdbc.update("insert into started values (?)", tenant));
		}

	}

	static class Pool {

		@Bean
		HikariDataSource dataSource(Environment environment) {
			HikariDataSource pool = new HikariDataSource();
			pool.setJdbcUrl(environment.getProperty("url"));
			return pool;
		}

	}

	static class NumberedBuckets {

		@Bean
		ProxyManager<Long> buckets(DataSource dataSource) {
			return Bucket4jPostgreSQL.selectForUpdateBasedBuilder(dataSource).build();
		}

	}

}
