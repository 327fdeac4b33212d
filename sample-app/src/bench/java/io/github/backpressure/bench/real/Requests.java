package io.github.backpressure.bench.real;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Series;

/**
 * Sends the service 20 requests a second, whether or not it has answered the last. A
 * latency runs from when its request was due.
 */
final class Requests implements AutoCloseable {

	static final Metric MEDIAN = Metric.cost("ms median");

	static final Metric P99 = Metric.cost("ms p99");

	static final double P99_LIMIT_MILLIS = 1000;

	private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

	/** A request that has no answer by then is lost. */
	private static final Duration TIMEOUT = Duration.ofSeconds(10);

	private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

	/** Each request's latency in milliseconds, or NaN if it was lost. */
	private final Queue<CompletableFuture<Double>> latencies = new ConcurrentLinkedQueue<>();

	/** Sends the requests that warm both sides up, and then begins. */
	Requests(int port) {
		IntStream.range(0, 40).forEach((i) -> send(port, i, 0).join());
		long start = System.nanoTime();
		AtomicInteger sent = new AtomicInteger();
		this.timer.scheduleAtFixedRate(() -> {
			int number = sent.getAndIncrement();
			this.latencies.add(send(port, number, start + number * GAP_NANOS));
		}, 0, GAP_NANOS, TimeUnit.NANOSECONDS);
	}

	/**
	 * Stops, waits for the answers that are still to come, and returns the latencies in
	 * milliseconds, in ascending order. A lost request is NaN.
	 */
	double[] stop() {
		close();
		return this.latencies.stream().mapToDouble(CompletableFuture::join).sorted().toArray();
	}

	/** Stops, and fails a run whose requests were lost or slow. */
	Result finish() {
		double[] millis = stop();
		long lost = Arrays.stream(millis).filter(Double::isNaN).count();
		if (lost > 0) {
			return Result.failed(lost + " of " + millis.length + " requests lost");
		}
		double p99 = millis[(int) Math.ceil(0.99 * millis.length) - 1];
		return (p99 >= P99_LIMIT_MILLIS) ? Result.failed("requests took " + Series.format(p99) + " " + P99.name())
				: Result.of(Map.of(MEDIAN.name(), millis[millis.length / 2], P99.name(), p99));
	}

	@Override
	public void close() {
		this.timer.shutdown();
	}

	private static CompletableFuture<Double> send(int port, int number, long dueNanos) {
		URI order = URI.create("http://127.0.0.1:" + port + "/orders/" + (1 + number % 1000));
		return CLIENT
			.sendAsync(HttpRequest.newBuilder(order).timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.discarding())
			.handle((response, failure) -> (failure == null && response.statusCode() == 200)
					? (System.nanoTime() - dueNanos) / 1e6 : Double.NaN);
	}

}
