package io.github.backpressure.bench.real;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

import tools.jackson.databind.JsonNode;

import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.client.RestClient;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

/**
 * Times a query and an HTTP call on a thread that is no worker, such as a request's, and
 * a query of 1 ms inside a task. Two applications in one JVM, with checkpoints and
 * without, take turns call by call: separate JVMs differ by more than the cost that is
 * looked for.
 */
final class CheckpointProbe {

	private static final int ROUNDS = 4000;

	private CheckpointProbe() {
	}

	/** Returns the name of a median in the result. */
	static String metric(String call, boolean checkpoints) {
		return "us a " + call + (checkpoints ? " with" : " without");
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			ApplicationContext with = start(true, args[0]);
			ApplicationContext without = start(false, args[0]);
			return compare("query", query(with), query(without))
				.and(compare("call", call(with, args[1]), call(without, args[1])))
				.and(compare("task's query", taskQuery(with), taskQuery(without)));
		});
	}

	private static ApplicationContext start(boolean checkpoints, String databaseUrl) {
		return new BenchApplication(Subject.OURS, OrderController.class)
			.properties("backpressure.checkpoints.enabled=" + checkpoints, "spring.datasource.url=" + databaseUrl)
			.startWeb();
	}

	private static LongSupplier query(ApplicationContext context) {
		OrderController orders = context.getBean(OrderController.class);
		return timed(() -> orders.order(1));
	}

	private static LongSupplier call(ApplicationContext context, String serverUrl) {
		RestClient client = context.getBean(RestClient.Builder.class).baseUrl(serverUrl).build();
		return timed(() -> client.get().uri("/feeds/20/0").retrieve().body(JsonNode.class));
	}

	/** The clock runs inside the task, so that the hand-off is left out. */
	private static LongSupplier taskQuery(ApplicationContext context) {
		JdbcClient jdbc = context.getBean(JdbcClient.class);
		LongSupplier query = timed(() -> jdbc.sql("select pg_sleep(0.001)").query().singleRow());
		Executor executor = context.getBean(BenchApplication.EXECUTOR, Executor.class);
		return () -> CompletableFuture.supplyAsync(query::getAsLong, executor).join();
	}

	/** Returns a call that says how many nanoseconds it took. */
	private static LongSupplier timed(Runnable call) {
		return () -> {
			long start = System.nanoTime();
			call.run();
			return System.nanoTime() - start;
		};
	}

	private static Result compare(String name, LongSupplier with, LongSupplier without) {
		int rounds = (int) Math.ceil(ROUNDS * Options.fromSystemProperties().scale());
		List<LongSupplier> sides = List.of(with, without);
		double[][] micros = new double[2][rounds];
		Random order = new Random(1);
		// The first three quarters warm up, and are overwritten.
		for (int round = 0; round < 4 * rounds; round++) {
			int first = order.nextInt(2);
			for (int side : new int[] { first, 1 - first }) {
				micros[side][round % rounds] = sides.get(side).getAsLong() / 1e3;
			}
		}
		Stream.of(micros).forEach(Arrays::sort);
		return Result.of(Map.of(metric(name, true), micros[0][rounds / 2], metric(name, false), micros[1][rounds / 2]));
	}

}
