package io.github.backpressure.bench.real;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

import tools.jackson.databind.json.JsonMapper;

import io.github.backpressure.Outcome;
import io.github.backpressure.bench.harness.Child;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Work;
import io.github.backpressure.bench.real.SoakService.Counts;

import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.web.client.RestClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Keeps a backlog of the real jobs on one service for a long time, with requests beside
 * it, and then sends it SIGTERM. It fails if anything is lost, leaks or stalls.
 */
public final class Soak {

	/** How often the backlog runs out, so that the service can be read at rest. */
	private static final int PERIODS = 11;

	/** The next day is submitted once so few jobs are left. */
	private static final int LOW_BACKLOG = 100;

	/** The share of a day that SIGTERM finds. It drains within the default timeout. */
	private static final double LAST_DAY_SCALE = 0.1;

	/** Several times as long as the longest job takes on a busy machine. */
	private static final Duration STALL = Duration.ofMinutes(1);

	private final Child jvm;

	private final int port;

	private final RestClient service;

	private final JdbcClient database;

	private Soak(Child jvm, Surroundings surroundings) {
		this.jvm = jvm;
		this.port = Integer.parseInt(jvm.awaitOutput("Serving on port (\\d+)\\."));
		SimpleClientHttpRequestFactory connections = new SimpleClientHttpRequestFactory();
		connections.setReadTimeout(STALL);
		this.service = RestClient.builder()
			.requestFactory(connections)
			.baseUrl("http://127.0.0.1:" + this.port)
			.build();
		this.database = JdbcClient.create(new DriverManagerDataSource(surroundings.databaseUrl()));
	}

	public static void run(Duration length) throws Exception {
		Options options = Options.fromSystemProperties();
		try (Surroundings surroundings = Surroundings.open(options);
				Child jvm = new Child("soak", new Fork(options).library(Job.REST_CLIENT), SoakService.class,
						List.of(surroundings.databaseUrl(), surroundings.serverUrl()))) {
			System.out.println("Soak: the service logs to " + Child.DIRECTORY.resolve("soak.log"));
			Soak soak = new Soak(jvm, surroundings);
			List<Footprint> readings = soak.load(length, options.scale());
			soak.terminate();
			Footprint.checkGrowth(readings);
			System.out.println("Soak: passed");
		}
	}

	private List<Footprint> load(Duration length, double scale) throws Exception {
		List<Footprint> readings = new ArrayList<>();
		try (Requests requests = new Requests(this.port)) {
			long start = System.nanoTime();
			while (System.nanoTime() - start < length.toNanos() || readings.size() < Footprint.MIN_READINGS) {
				long periodEnd = length.toNanos() * (readings.size() + 1) / PERIODS;
				do {
					submitDay(scale);
					await((counts) -> counts.open() <= LOW_BACKLOG);
				}
				while (System.nanoTime() - start < periodEnd);
				Counts atRest = await((counts) -> counts.open() == 0 && counts.unfinished() == 0);
				check(atRest);
				Footprint footprint = Footprint.of(this.jvm);
				readings.add(footprint);
				System.out.printf("  %4d s  %d jobs; at rest %s%n",
						Duration.ofNanos(System.nanoTime() - start).toSeconds(), atRest.called(), footprint);
			}
			checkRequests(requests.stop());
		}
		return readings;
	}

	private void terminate() throws Exception {
		submitDay(LAST_DAY_SCALE);
		this.jvm.terminate();
		String report = this.jvm.awaitOutput("(Queue '.*' shut down .*)");
		System.out.println("Soak: " + report);
		assertThat(report).as("the shutdown").contains("(drain): complete").doesNotContain("completed=0,");
		Counts counts = JsonMapper.shared().readValue(this.jvm.awaitOutput("Final counts (.*)"), Counts.class);
		check(counts);
		assertThat(this.jvm.output().lines()).as("errors in the service's log")
			.noneMatch((line) -> line.contains(" ERROR ") || line.startsWith("Exception in thread"));
		System.out.printf("Soak: %d jobs, of which %d completed; %d of %d webhooks got 429%n", counts.called(),
				counts.completed(), counts.throttled(), counts.webhooks());
	}

	private void submitDay(double scale) {
		this.service.post().uri("/days?scale={scale}", scale).retrieve().toBodilessEntity();
	}

	/** Waits for as long as jobs keep ending, and none is lost. */
	private Counts await(Predicate<Counts> condition) {
		long open = Long.MAX_VALUE;
		long progressAt = System.nanoTime();
		while (true) {
			Counts counts = Objects.requireNonNull(this.service.get().uri("/counts").retrieve().body(Counts.class));
			assertThat(counts.lost()).as("lost jobs").isEmpty();
			if (condition.test(counts)) {
				return counts;
			}
			if (counts.open() < open) {
				open = counts.open();
				progressAt = System.nanoTime();
			}
			assertThat(Duration.ofNanos(System.nanoTime() - progressAt)).as("time since a job ended, at %s", counts)
				.isLessThan(STALL);
			Work.pause(250);
		}
	}

	/** At rest the callers, the queue and the database must agree. */
	private void check(Counts counts) {
		assertThat(counts.open()).as("jobs lost or never ended, at %s", counts).isZero();
		assertThat(counts.submitted()).as("submissions").isEqualTo(counts.called());
		assertThat(counts.outcomes().values().stream().mapToLong(Long::longValue).sum()).as("the sum of the outcomes")
			.isEqualTo(counts.submitted());
		assertThat(counts.outcomes()).containsEntry(Outcome.COMPLETED, counts.completed())
			.containsEntry(Outcome.FAILED, counts.throttled());
		assertThat(this.database.sql("select count(*) from totals").query(Long.class).single()).as("rows stored")
			.isEqualTo(counts.called() - counts.webhooks());
	}

	private static void checkRequests(double[] millis) {
		assertThat(Arrays.stream(millis).filter(Double::isNaN).count()).as("lost requests, of %d", millis.length)
			.isZero();
		System.out.printf("Soak: %d requests answered; median %.0f ms, 99th percentile %.0f ms, slowest %.0f ms%n",
				millis.length, millis[millis.length / 2], millis[millis.length * 99 / 100], millis[millis.length - 1]);
	}

}
