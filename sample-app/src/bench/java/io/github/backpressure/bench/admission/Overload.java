package io.github.backpressure.bench.admission;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

import io.github.resilience4j.bulkhead.BulkheadFullException;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Work;

/**
 * CPU-bound jobs that arrive at random, at three times what the machine can do. Refusing
 * a job is no loss here; leaving its future open is.
 *
 * @param sizes the work of a job, in each period
 * @param periodMillis how long each size lasts
 * @param deadline how soon a job must end to count
 * @param millisPerUnit the speed of a core
 * @param random decides the arrivals
 */
record Overload(List<Double> sizes, double periodMillis, Duration deadline, double millisPerUnit,
		Random random) implements Scenario {

	static final Metric IN_TIME = Metric.rate("% of capacity in time");

	private static final int FACTOR = 3;

	@Override
	public void configure(BenchApplication application) {
		application.shedding(this.deadline);
	}

	@Override
	public Result run(Jobs jobs) {
		int cores = Runtime.getRuntime().availableProcessors();
		double totalMillis = this.sizes.size() * this.periodMillis;
		long start = System.nanoTime();
		long end = start + (long) (totalMillis * 1e6);
		List<Arrival> accepted = new ArrayList<>();
		double at = 0;
		while (at < totalMillis) {
			double units = this.sizes.get((int) (at / this.periodMillis));
			double millis = units * this.millisPerUnit;
			long due = start + (long) (at * 1e6);
			Work.pauseUntil(due);
			// Work after the last arrival does not count, or a backlog would add
			// capacity.
			long latest = Math.min(end, due + this.deadline.toNanos());
			offer(jobs, units).ifPresent((future) -> accepted.add(new Arrival(future, latest, millis)));
			at += this.random.nextExponential() * millis / (FACTOR * cores);
		}
		Progress.awaitEnd(accepted.stream().map(Arrival::future).toList());
		long lost = accepted.stream().filter((arrival) -> !arrival.future().isDone()).count();
		double useful = accepted.stream().filter(Arrival::endedInTime).mapToDouble(Arrival::millis).sum();
		return (lost > 0) ? Result.failed(lost + " tasks lost")
				: Result.of(Map.of(IN_TIME.name(), 100 * useful / (cores * totalMillis)));
	}

	private static Optional<CompletableFuture<Long>> offer(Jobs jobs, double units) {
		try {
			return Optional.of(jobs.compute(units));
		}
		catch (RuntimeException ex) {
			if (ex instanceof RejectedExecutionException || ex instanceof BulkheadFullException) {
				return Optional.empty();
			}
			throw ex;
		}
	}

	private record Arrival(CompletableFuture<Long> future, long latest, double millis) {

		boolean endedInTime() {
			return this.future.isDone() && !this.future.isCompletedExceptionally() && this.future.join() <= this.latest;
		}

	}

}
