package io.github.backpressure.bench.admission;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Work;

/**
 * Requests that arrive beside a CPU-bound backlog. A request's latency runs from when it
 * is due, so it includes the wait for a core.
 *
 * @param backlog the background work
 * @param requestUnits the work of one request
 */
record Foreground(Batch backlog, double requestUnits) implements Scenario {

	static final Metric LATENCY = Metric.cost("ms mean latency");

	private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

	@Override
	public Result run(Jobs jobs) {
		CompletableFuture<Result> background = CompletableFuture.supplyAsync(() -> this.backlog.run(jobs));
		long total = 0;
		int requests = 0;
		do {
			long due = System.nanoTime() + GAP_NANOS;
			Work.pauseUntil(due);
			Work.compute(this.requestUnits);
			total += System.nanoTime() - due;
			requests++;
		}
		while (!background.isDone());
		Result result = background.join();
		String seconds = Metric.SECONDS.name();
		return !result.finished() ? result
				: Result.of(Map.of(LATENCY.name(), total / 1e6 / requests, seconds, result.get(seconds)));
	}

}
