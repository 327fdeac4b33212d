package io.github.backpressure.bench.real;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Sweep;

/** Runs a real workload on ours, on Boot's default executor and on the best peer. */
public final class RealComparison implements Comparison {

	/** A peer counts only if it survives so many runs, so that luck sets no target. */
	private static final int PEER_RUNS = 5;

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
	public void runAlone(String subject, Options options) {
		try (Surroundings surroundings = Surroundings.open(options)) {
			measure(Subject.parse(subject), options.runs(), surroundings, options);
		}
	}

	@Override
	public List<Row> run(Options options) {
		try (Surroundings surroundings = Surroundings.open(options)) {
			Series ours = measure(Subject.OURS, options.runs(), surroundings, options);
			Series best = bestPeer(surroundings, options);
			int bootRuns = (this.workload.bootTarget > Row.NO_TARGET) ? options.runs() : 1;
			Series boot = best.label().equals(Subject.BOOT_DEFAULT.toString()) ? best
					: measure(Subject.BOOT_DEFAULT, bootRuns, surroundings, options);
			return rows(ours, best, boot);
		}
	}

	private List<Row> rows(Series ours, Series best, Series boot) {
		Series limit = Series.constant("the limit", Requests.P99.name(), Requests.P99_LIMIT_MILLIS);
		double latencyTarget = (this.workload == RealWorkload.TRANSACTIONS) ? this.workload.bootTarget : Row.NO_TARGET;
		List<Row> rows = new ArrayList<>(
				List.of(new Row(name(), Metric.SECONDS, ours, best, this.workload.bestPeerTarget),
						new Row(name() + ", Boot's default", Metric.SECONDS, ours, boot, this.workload.bootTarget),
						new Row(name() + ", requests", Requests.MEDIAN, ours, boot, latencyTarget),
						new Row(name() + ", slowest requests", Requests.P99, ours, limit, 1)));
		if (ours.results().stream().anyMatch((run) -> run.metrics().containsKey(Throttled.SHARE.name()))) {
			rows.add(new Row(name() + ", throttled", Throttled.SHARE, ours,
					Series.constant("the limit", Throttled.SHARE.name(), Throttled.LIMIT_PERCENT), 1));
		}
		return rows;
	}

	private Series bestPeer(Surroundings surroundings, Options options) {
		int runs = options.quick() ? 1 : Math.max(PEER_RUNS, options.runs());
		return new Sweep(
				new Sweep.Plan((peer, seconds) -> RealTrial.fork(this.workload, peer, seconds, surroundings, options),
						Metric.SECONDS, this.workload.sizes, this.workload.firstSize,
						this.workload.jobs(options).size(), runs, options.limitSeconds(), false),
				options)
			.bestPeer();
	}

	private Series measure(Subject subject, int runs, Surroundings surroundings, Options options) {
		return Series.repeat(subject, runs,
				() -> RealTrial.fork(this.workload, subject, options.limitSeconds(), surroundings, options));
	}

}
