package io.github.backpressure.bench.real;

import java.util.List;
import java.util.Map;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Fork;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;

/** What checkpoints cost a request's thread, and a task. */
public final class CheckpointComparison implements Comparison {

	private static final Metric TIME = Metric.cost("us");

	/** At most 2% more. */
	private static final double TARGET = 1 / 1.02;

	/** At most 3% more. */
	private static final double TASK_TARGET = 1 / 1.03;

	@Override
	public String name() {
		return "checkpoints";
	}

	@Override
	public String group() {
		return name();
	}

	@Override
	public List<Row> run(Options options) {
		try (Surroundings surroundings = Surroundings.open(options)) {
			Fork fork = new Fork(options).library(Job.REST_CLIENT).cutOff(2 * options.limitSeconds());
			Series runs = Series.repeat(name(), options.runs(), () -> fork.run(name(), CheckpointProbe.class,
					surroundings.databaseUrl(), surroundings.serverUrl()));
			Series reads = Series.repeat(name(), options.runs(), () -> fork.run("socket read", SocketReadProbe.class));
			return List.of(row("checkpoints, a socket read", SocketReadProbe.CALL, reads, TARGET),
					row("checkpoints, a query", "query", runs, TARGET),
					row("checkpoints, an HTTP call", "call", runs, TARGET),
					row("checkpoints, a task's query", "task's query", runs, TASK_TARGET));
		}
	}

	/** Both subjects always run, since they share a JVM. */
	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		run(options);
		return List.of();
	}

	private static Row row(String name, String call, Series runs, double target) {
		return new Row(name, TIME, side("ours", CheckpointProbe.metric(call, true), runs),
				side("checkpoints off", CheckpointProbe.metric(call, false), runs), target);
	}

	private static Series side(String label, String metric, Series runs) {
		return new Series(label,
				runs.results()
					.stream()
					.map((run) -> run.finished() ? Result.of(Map.of(TIME.name(), run.get(metric))) : run)
					.toList());
	}

}
