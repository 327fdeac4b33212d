package io.github.backpressure.bench.admission;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;

/**
 * Jobs that are submitted at once, in order, and must all end well.
 *
 * @param calls one call for each job
 */
record Batch(List<Function<Jobs, CompletableFuture<Long>>> calls) implements Scenario {

	static final Metric SECONDS = Metric.cost("s");

	/** Several times the longest job. */
	private static final int STALL_SECONDS = 10;

	Batch then(Batch next) {
		return new Batch(Stream.concat(this.calls.stream(), next.calls.stream()).toList());
	}

	Batch shuffled(Random random) {
		List<Function<Jobs, CompletableFuture<Long>>> shuffled = new ArrayList<>(this.calls);
		Collections.shuffle(shuffled, random);
		return new Batch(shuffled);
	}

	@Override
	public Result run(Jobs jobs) {
		long start = System.nanoTime();
		List<CompletableFuture<Long>> futures = this.calls.stream().map((call) -> call.apply(jobs)).toList();
		awaitEnd(futures);
		double seconds = (System.nanoTime() - start) / 1e9;
		long lost = futures.stream().filter((future) -> !future.isDone() || future.isCompletedExceptionally()).count();
		return (lost > 0) ? Result.failed(lost + " tasks lost") : Result.of(Map.of(SECONDS.name(), seconds));
	}

	/** Waits until all have ended, or none has for a long time. */
	static void awaitEnd(List<CompletableFuture<Long>> futures) {
		CompletableFuture<Void> all = CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
		long ended = 0;
		long endedBefore = -1;
		while (!all.isDone() && ended > endedBefore) {
			all.exceptionally((failure) -> null).completeOnTimeout(null, STALL_SECONDS, TimeUnit.SECONDS).join();
			endedBefore = ended;
			ended = futures.stream().filter(Future::isDone).count();
		}
	}

}
