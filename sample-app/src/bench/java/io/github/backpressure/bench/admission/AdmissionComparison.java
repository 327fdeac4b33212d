package io.github.backpressure.bench.admission;

import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Sweep;

/** Runs a workload on ours and on the peers that its targets name. */
public final class AdmissionComparison implements Comparison {

	private static final List<Integer> SIZES = List.of(1, 2, 3, 4, 6, 8, 10, 12, 13, 14, 15, 16, 18, 20, 24, 28, 32, 40,
			48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096);

	private final Workload workload;

	private AdmissionComparison(Workload workload) {
		this.workload = workload;
	}

	public static List<Comparison> all() {
		return Stream.of(Workload.values()).<Comparison>map(AdmissionComparison::new).toList();
	}

	@Override
	public String name() {
		return this.workload.label();
	}

	@Override
	public String group() {
		return this.workload.hasTarget() ? "admission" : "tuning";
	}

	@Override
	public boolean runsByDefault() {
		return this.workload.hasTarget();
	}

	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		return List.of(new Lineup(name(), List.of(this.workload.metric()), Lineup.interleave(subjects, options.runs(),
				(subject) -> Trial.fork(this.workload, Subject.parse(subject), options.limitSeconds(), options))));
	}

	@Override
	public List<Row> run(Options options) {
		Series ours = measure(Subject.OURS, options);
		if (this.workload == Workload.FOREGROUND) {
			return foreground(ours, options);
		}
		Row best = row("", ours, bestPeer(options), Row.NO_TARGET);
		if (this.workload == Workload.OVERLOAD) {
			return List.of(best, row(", Vegas", ours, measure(Subject.VEGAS, options), 1),
					row(", of capacity", ours, Series.constant("every core", Overload.IN_TIME.name(), 100), 0.9));
		}
		return List.of(best);
	}

	/** No sweep: the pool with the best latency is the one that does the least work. */
	private List<Row> foreground(Series ours, Options options) {
		Series boot = measure(Subject.BOOT_DEFAULT, options);
		Series perCore = measure(Subject.spring(this.workload.likelySize(new Scenarios(options))), options);
		return List.of(row("", ours, boot, 2.5), new Row(name() + ", backlog", Metric.SECONDS, ours, boot, Row.FLOOR),
				row(", a thread a core", ours, perCore, Row.NO_TARGET));
	}

	private Series bestPeer(Options options) {
		return new Sweep(new Sweep.Plan((peer, seconds) -> Trial.fork(this.workload, peer, seconds, options),
				this.workload.metric(), SIZES, this.workload.likelySize(new Scenarios(options)), 0, options.runs(),
				options.limitSeconds(), true), options)
			.bestPeer();
	}

	private Series measure(Subject subject, Options options) {
		return Series.repeat(subject, options.runs(),
				() -> Trial.fork(this.workload, subject, options.limitSeconds(), options));
	}

	private Row row(String suffix, Series ours, Series peer, double target) {
		return new Row(name() + suffix, this.workload.metric(), ours, peer, target);
	}

}
