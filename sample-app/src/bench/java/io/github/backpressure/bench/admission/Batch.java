package io.github.backpressure.bench.admission;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;

/**
 * Jobs that are submitted at once, in order, and must all end well.
 *
 * @param calls one call for each job
 */
record Batch(List<Function<Jobs, CompletableFuture<Long>>> calls) implements Scenario {

	Batch then(Batch next) {
		return new Batch(Stream.concat(this.calls.stream(), next.calls.stream()).toList());
	}

	@Override
	public Result run(Jobs jobs) {
		return Progress.timed(this.calls, (call) -> call.apply(jobs));
	}

}
