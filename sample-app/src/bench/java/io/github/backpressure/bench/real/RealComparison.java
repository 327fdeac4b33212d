package io.github.backpressure.bench.real;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Sweep;
import io.github.backpressure.bench.harness.Warmth;

/** Runs a real workload on ours, on Boot's default executor and on the best peer. */
public final class RealComparison implements Comparison {

	/** A peer counts only if it survives so many runs, so that luck sets no target. */
	private static final int PEER_RUNS = 5;

	/** Beside transactions, requests may take about a tenth longer than on Boot's. */
	private static final double LATENCY_TARGET = 0.9;

	private final RealWorkload workload;

	private RealComparison(RealWorkload workload) {
		this.workload = workload;
	}

	public static List<Comparison> all() {
		return Stream.of(RealWorkload.values()).<Comparison>map(RealComparison::new).toList();
	}

	@Override
	public String name() {
		return this.workload.label();
	}

	@Override
	public String group() {
		return "real";
	}

	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		List<Metric> metrics = Stream.of(Metric.SECONDS, Requests.P99)
			.flatMap((metric) -> Warmth.batches(options).stream().map((batch) -> batch.of(metric)))
			.toList();
		try (Surroundings surroundings = Surroundings.open(options)) {
			surroundings.prepare(this.workload.jobs(options));
			return List.of(new Lineup(name(), metrics, Lineup.interleave(subjects, options.runs(),
					(subject) -> runOnce(Subject.parse(subject), surroundings, options))));
		}
	}

	@Override
	public List<Row> run(Options options) {
		try (Surroundings surroundings = Surroundings.open(options)) {
			surroundings.prepare(this.workload.jobs(options));
			Series ours = Series.repeat(Subject.OURS, options.runs(),
					() -> runOnce(Subject.OURS, surroundings, options));
			Series best = bestPeer(surroundings, options);
			Series boot = best.label().equals(Subject.BOOT_DEFAULT.toString()) ? best
					: bootsDefault(surroundings, options);
			List<Row> rows = new ArrayList<>();
			Warmth.batches(options).forEach((batch) -> rows.addAll(rows(batch, ours, best, boot)));
			if (this.workload.needsAgent()) {
				Series plain = Series.repeat(Subject.NO_AGENT, options.runs(),
						() -> runOnce(Subject.NO_AGENT, surroundings, options));
				Warmth.batches(options)
					.forEach((batch) -> rows.add(new Row(name() + ", " + batch + ", no agent, Boot's default",
							batch.of(Metric.SECONDS), plain, boot, Row.FLOOR)));
			}
			return rows;
		}
	}

	private List<Row> rows(Warmth batch, Series ours, Series best, Series boot) {
		String name = name() + ", " + batch;
		boolean warm = batch == Warmth.WARM;
		Metric seconds = batch.of(Metric.SECONDS);
		double latencyTarget = (warm && this.workload == RealWorkload.TRANSACTIONS) ? LATENCY_TARGET : Row.NO_TARGET;
		List<Row> rows = new ArrayList<>(
				List.of(new Row(name, seconds, ours, best, warm ? this.workload.bestPeerTarget : Row.NO_TARGET),
						new Row(name + ", Boot's default", seconds, ours, boot,
								warm ? Math.max(Row.FLOOR, this.workload.bootTarget) : Row.FLOOR),
						new Row(name + ", requests", batch.of(Requests.MEDIAN), ours, boot, latencyTarget),
						under(Requests.P99_LIMIT_MILLIS, name + ", slowest requests", batch.of(Requests.P99), ours)));
		Metric throttled = batch.of(Throttled.SHARE);
		if (ours.results().stream().anyMatch((run) -> run.metrics().containsKey(throttled.name()))) {
			rows.add(under(Throttled.LIMIT_PERCENT, name + ", throttled", throttled, ours));
		}
		return rows;
	}

	private static Row under(double limit, String name, Metric metric, Series ours) {
		return new Row(name, metric, ours, Series.constant("the limit", metric.name(), limit), 1);
	}

	/** Stops at the first run that fails, after which it sets no floor. */
	private Series bootsDefault(Surroundings surroundings, Options options) {
		Series boot = new Series(Subject.BOOT_DEFAULT.toString(), List.of());
		return boot.extendUnlessFailed(options.runs(), () -> runOnce(Subject.BOOT_DEFAULT, surroundings, options));
	}

	private Series bestPeer(Surroundings surroundings, Options options) {
		int runs = options.quick() ? 1 : Math.max(PEER_RUNS, options.runs());
		return new Sweep(
				new Sweep.Plan((peer, seconds) -> RealTrial.fork(this.workload, peer, seconds, surroundings, options),
						Warmth.last(options).of(Metric.SECONDS), this.workload.sizes, this.workload.firstSize,
						this.workload.jobs(options).size(), runs, options.limitSeconds(), false),
				options)
			.bestPeer();
	}

	private Result runOnce(Subject subject, Surroundings surroundings, Options options) {
		return RealTrial.fork(this.workload, subject, options.limitSeconds(), surroundings, options);
	}

}
