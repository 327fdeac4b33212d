package io.github.backpressure.bench.admission;

import java.util.HashMap;
import java.util.Map;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;

/** The timed part of a run. */
interface Scenario {

	Result run(Jobs jobs);

	/** Prepares the application, before it starts. */
	default void configure(BenchApplication application) {
	}

	/** Runs batches one after the other, and reports each beside the sum. */
	static Scenario phases(Batch... batches) {
		return (jobs) -> {
			Map<String, Double> metrics = new HashMap<>();
			for (int i = 0; i < batches.length; i++) {
				Result phase = batches[i].run(jobs);
				if (!phase.finished()) {
					return phase;
				}
				double seconds = phase.get(Metric.SECONDS.name());
				metrics.put("s in phase " + (i + 1), seconds);
				metrics.merge(Metric.SECONDS.name(), seconds, Double::sum);
			}
			return Result.of(metrics);
		};
	}

}
