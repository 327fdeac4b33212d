package io.github.backpressure.bench.footprint;

import java.util.Map;

import io.github.backpressure.bench.harness.BenchApplication;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Subject;

/** The time that a cold application takes to start with a number of executors. */
final class StartUpProbe {

	static final Metric TIME = Metric.cost("ms");

	private StartUpProbe() {
	}

	public static void main(String[] args) {
		Fork.measure(() -> {
			long start = System.nanoTime();
			new BenchApplication(Subject.parse(args[0])).executors(Integer.parseInt(args[1])).start();
			return Result.of(Map.of(TIME.name(), (System.nanoTime() - start) / 1e6));
		});
	}

}
