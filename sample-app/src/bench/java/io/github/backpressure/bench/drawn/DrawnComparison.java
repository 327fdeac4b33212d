package io.github.backpressure.bench.drawn;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;
import io.github.backpressure.bench.harness.Sweep;

/**
 * Runs the drawn workloads: against the best peer for each, or only to see what is lost.
 */
public final class DrawnComparison implements Comparison {

	private static final Metric RATIO = Metric.rate("times the best peer");

	private final boolean safetyOnly;

	private DrawnComparison(boolean safetyOnly) {
		this.safetyOnly = safetyOnly;
	}

	public static List<Comparison> all() {
		return List.of(new DrawnComparison(false), new DrawnComparison(true));
	}

	@Override
	public String name() {
		return this.safetyOnly ? "safety" : "drawn";
	}

	@Override
	public String group() {
		return name();
	}

	@Override
	public boolean runsByDefault() {
		return !this.safetyOnly;
	}

	@Override
	public List<Lineup> runOnly(List<String> subjects, Options options) {
		List<Lineup> lineups = new ArrayList<>();
		for (int number : options.draws()) {
			DrawnTrial trial = announce(number, options);
			lineups.add(new Lineup("draw " + number, List.of(Metric.SECONDS), Lineup.interleave(subjects,
					options.runsOr(1), (subject) -> trial.run(Subject.parse(subject), limitSeconds(trial)))));
		}
		return lineups;
	}

	@Override
	public List<Row> run(Options options) {
		Safety safety = new Safety();
		Map<Family, List<Double>> ratios = new TreeMap<>();
		for (int number : options.draws()) {
			DrawnTrial trial = announce(number, options);
			Series ours = measure(trial, Subject.OURS);
			safety.judge(trial, ours, limitSeconds(trial));
			if (!this.safetyOnly) {
				ratio(trial, ours).ifPresent(
						(ratio) -> ratios.computeIfAbsent(trial.draw().shape().family(), (family) -> new ArrayList<>())
							.add(ratio));
			}
		}
		List<Row> rows = new ArrayList<>();
		ratios.forEach((family, values) -> rows.addAll(rows(family, values)));
		rows.addAll(safety.report(options));
		return rows;
	}

	private static DrawnTrial announce(int number, Options options) {
		DrawnTrial trial = DrawnTrial.sized(Draw.of(number, options), options);
		PoolModel pool = trial.bestPool();
		System.out.printf("%s; %d jobs, about %s s on %d threads%n", trial.draw(), trial.jobs().size(),
				Series.format(pool.seconds()), pool.threads());
		return trial;
	}

	private Series measure(DrawnTrial trial, Subject subject) {
		return Series.repeat(subject, trial.options().runsOr(1), () -> trial.run(subject, limitSeconds(trial)));
	}

	/**
	 * Returns 0 where ours lost work or was cut off, and nothing where no peer finished.
	 */
	private Optional<Double> ratio(DrawnTrial trial, Series ours) {
		if (!ours.failures().isEmpty()) {
			System.out.println("  ratio 0: ours did not finish");
			return Optional.of(0.0);
		}
		Series peer = new Sweep(new Sweep.Plan(trial::run, Metric.SECONDS, PoolModel.SIZES, trial.bestPool().threads(),
				trial.jobs().size(), trial.options().runsOr(1), limitSeconds(trial), false), trial.options())
			.bestPeer();
		double ratio = Metric.SECONDS.ratio(ours, peer);
		System.out.println("  ratio " + Series.format(ratio) + " against " + peer.label() + ", which keeps "
				+ Series.format(peer.median(Metric.BUSY_CORES.name())) + " cores busy");
		return Optional.of(ratio).filter(Double::isFinite);
	}

	private double limitSeconds(DrawnTrial trial) {
		return (this.safetyOnly ? 4 : 7) * Math.max(3, trial.bestPool().seconds());
	}

	private static List<Row> rows(Family family, List<Double> ratios) {
		String name = "%s (%d draws)".formatted(Draw.label(family), ratios.size());
		Series each = new Series("ours",
				ratios.stream().map((ratio) -> Result.of(Map.of(RATIO.name(), ratio))).toList());
		Series worst = Series.constant("ours", RATIO.name(), Collections.min(ratios));
		Series peer = Series.constant("the best for each draw", RATIO.name(), 1);
		return List.of(new Row(name + ", median", RATIO, each, peer, family.medianTarget),
				new Row(name + ", worst", RATIO, worst, peer, family.worstTarget));
	}

}
