package io.github.backpressure.bench.footprint;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The time of a request to the endpoint and of a scrape, with a backlog of some size. */
final class ReadProbe {

	static final Metric ENDPOINT = Metric.cost("ms a read");

	static final Metric SCRAPE = Metric.cost("ms a scrape");

	private static final int REQUESTS = 300;

	private ReadProbe() {
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			Subject subject = Subject.parse(args[0]);
			int tasks = subject.size() + Integer.parseInt(args[1]);
			ConfigurableApplicationContext context = new BenchApplication(subject).capacity(2_000_000)
				.properties("spring.autoconfigure.exclude=" + DataSourceAutoConfiguration.class.getName())
				.startWeb();
			Backlog.fill(context, tasks);
			String actuator = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port")
					+ "/actuator/";
			return Result.of(Map.of(ENDPOINT.name(), medianMillis(actuator + "queues"), SCRAPE.name(),
					medianMillis(actuator + "prometheus")));
		});
	}

	private static double medianMillis(String url) throws IOException {
		double[] millis = new double[REQUESTS];
		for (int i = -REQUESTS; i < REQUESTS; i++) {
			long start = System.nanoTime();
			try (InputStream body = URI.create(url).toURL().openStream()) {
				body.readAllBytes();
			}
			// The first half warms up, and is overwritten.
			millis[Math.floorMod(i, REQUESTS)] = (System.nanoTime() - start) / 1e6;
		}
		Arrays.sort(millis);
		return millis[REQUESTS / 2];
	}

}
