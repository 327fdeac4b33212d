package io.github.backpressure.bench.clients;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Progress;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Work;

/** What is tried with a client. */
enum Trial {

	/** The calls that its server has at once: their rate, times the time of one. */
	CONCURRENCY,

	/** Responses turn from 4 KB to 5% of the heap. */
	GROWING,

	/** The client has few connections, and fails a call that waits too long for one. */
	LEASE;

	private static final Metric AT_ONCE = Metric.rate("calls at once");

	private static final int RAMP_MILLIS = 4000;

	private static final int MEASURED_MILLIS = 2000;

	Metric metric() {
		return (this == CONCURRENCY) ? AT_ONCE : Metric.SECONDS;
	}

	Result run(IntFunction<CompletableFuture<?>> submit) {
		int large = (int) (Runtime.getRuntime().maxMemory() / 20);
		return switch (this) {
			case CONCURRENCY -> concurrency(submit);
			case GROWING -> Progress
				.timed(Stream.concat(Collections.nCopies(400, 4096).stream(), Collections.nCopies(100, large).stream())
					.toList(), submit::apply);
			case LEASE -> Progress.timed(Collections.nCopies(150, Call.USUAL_BYTES), submit::apply);
		};
	}

	private static Result concurrency(IntFunction<CompletableFuture<?>> submit) {
		List<CompletableFuture<?>> backlog = Stream.<CompletableFuture<?>>generate(() -> submit.apply(Call.USUAL_BYTES))
			.limit(ClientJobs.CAPACITY)
			.toList();
		Work.pause(RAMP_MILLIS);
		long before = backlog.stream().filter(CompletableFuture::isDone).count();
		long start = System.nanoTime();
		Work.pause(MEASURED_MILLIS);
		long calls = backlog.stream().filter(CompletableFuture::isDone).count() - before;
		double millis = (System.nanoTime() - start) / 1e6;
		long lost = backlog.stream().filter(CompletableFuture::isCompletedExceptionally).count();
		return (lost > 0) ? Result.failed(lost + " jobs lost")
				: Result.of(Map.of(AT_ONCE.name(), calls / millis * Call.MILLIS));
	}

}
