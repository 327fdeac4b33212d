package io.github.backpressure.heap;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import io.github.backpressure.autoconfigure.BackpressureAutoConfiguration;
import io.github.backpressure.autoconfigure.BackpressureCheckpointAutoConfiguration;
import io.github.backpressure.internal.adapter.http.LoopbackServer;

import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs in a small JVM, which ends if it runs out of heap. No job declares its load. */
final class CheckpointScenarios {

	/** What a row, or a record of a feed, is turned into. */
	private static final int PARSED_BYTES = 4096;

	private static final int RECORD_BYTES = 512;

	private static final int SMALL = 20;

	private static final int LARGE = (int) (Runtime.getRuntime().maxMemory() / 3 / PARSED_BYTES);

	private CheckpointScenarios() {
	}

	public static void main(String[] args) {
		SmallJvm.exitOnFailure();
		try (LoopbackServer server = new LoopbackServer();
				AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
			TestPropertyValues.of("backpressure.executors.work.type=resource-constraining").applyTo(context);
			context.registerBean(HikariDataSource.class, CheckpointScenarios::pool);
			context.registerBean(RestClient.class,
					() -> RestClient.builder().requestFactory(new SimpleClientHttpRequestFactory()).build());
			context.register(Jobs.class, BackpressureAutoConfiguration.class,
					BackpressureCheckpointAutoConfiguration.class);
			context.refresh();
			Jobs jobs = context.getBean(Jobs.class);
			JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
			Runnable request = () -> assertThat(jdbc.queryForList("select 1")).hasSize(1);
			if (args[0].equals("exports")) {
				run(IntStream.range(0, 200).map((job) -> SMALL), jobs::export, request);
				run(IntStream.range(0, 60).map((job) -> (job >= 20 && job < 26) ? LARGE : SMALL), jobs::export,
						request);
			}
			else {
				// One in a hundred, and not spread evenly.
				Set<Integer> large = Set.of(150, 151, 153, 156, 400, 401);
				run(IntStream.range(0, 600).map((job) -> large.contains(job) ? LARGE : SMALL),
						(records) -> jobs.feed(server.uri(records * RECORD_BYTES)), request);
			}
		}
	}

	private static void run(IntStream sizes, Function<Integer, CompletableFuture<Integer>> job, Runnable request) {
		List<Integer> expected = sizes.boxed().toList();
		List<CompletableFuture<Integer>> results = expected.stream().map(job).toList();
		for (int i = 0; i < results.size(); i++) {
			request.run();
			assertThat(results.get(i).join()).isEqualTo(expected.get(i));
		}
	}

	private static HikariDataSource pool() {
		HikariDataSource pool = new HikariDataSource();
		pool.setJdbcUrl("jdbc:h2:mem:exports");
		return pool;
	}

	static class Jobs {

		private final JdbcTemplate jdbc;

		private final RestClient client;

		Jobs(DataSource dataSource, RestClient client) {
			this.jdbc = new JdbcTemplate(dataSource);
			this.client = client;
			this.jdbc.execute("create alias pause for 'java.lang.Thread.sleep(long)'");
		}

		@Async("work")
		CompletableFuture<Integer> export(int rows) {
			// A database's latency, which makes it worth running many jobs at once.
			this.jdbc.execute("call pause(20)");
			List<byte[]> workbook = new ArrayList<>();
			this.jdbc.query("select * from system_range(1, ?)",
					(RowCallbackHandler) (row) -> workbook.add(new byte[PARSED_BYTES]), rows);
			// It is kept while its export is recorded.
			this.jdbc.execute("call pause(20)");
			return CompletableFuture.completedFuture(workbook.size());
		}

		@Async("work")
		CompletableFuture<Integer> feed(String uri) {
			List<byte[]> parsed = new ArrayList<>();
			this.client.get().uri(uri + "?slow").exchange((request, response) -> {
				InputStream body = response.getBody();
				byte[] record = new byte[RECORD_BYTES];
				while (body.readNBytes(record, 0, RECORD_BYTES) > 0) {
					parsed.add(Arrays.copyOf(record, PARSED_BYTES));
				}
				return parsed;
			});
			return CompletableFuture.completedFuture(parsed.size());
		}

	}

}
