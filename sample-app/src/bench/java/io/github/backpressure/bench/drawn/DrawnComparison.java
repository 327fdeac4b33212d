package io.github.backpressure.bench.drawn;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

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

/**
 * Runs the drawn workloads: against a peer for each, or only to see what is lost.
 */
public final class DrawnComparison implements Comparison {

	private static final Metric RATIO = Metric.rate("times the peer");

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
			lineups.add(new Lineup("draw " + number,
					Warmth.batches(options).stream().map((batch) -> batch.of(Metric.SECONDS)).toList(),
					Lineup.interleave(subjects, options.runsOr(1), (subject) -> trial.run(Subject.parse(subject)))));
		}
		return lineups;
	}

	@Override
	public List<Row> run(Options options) {
		Safety safety = new Safety();
		Map<Family, List<Result>> ratios = new TreeMap<>();
		for (int number : options.draws()) {
			DrawnTrial trial = announce(number, options);
			Series ours = Series.repeat(Subject.OURS, options.runsOr(1), () -> trial.run(Subject.OURS));
			safety.judge(trial, ours);
			if (!this.safetyOnly) {
				ratios(trial, ours)
					.ifPresent((ratio) -> ratios.computeIfAbsent(Family.of(trial.draw()), (family) -> new ArrayList<>())
						.add(ratio));
			}
		}
		List<Row> rows = new ArrayList<>();
		ratios.forEach(
				(family, draws) -> Warmth.batches(options).forEach((batch) -> rows.addAll(rows(family, draws, batch))));
		rows.addAll(safety.report());
		return rows;
	}

	private DrawnTrial announce(int number, Options options) {
		DrawnTrial trial = DrawnTrial.sized(Draw.of(number, options), this.safetyOnly ? 4 : 7, options);
		PoolModel pool = trial.bestPool();
		System.out.printf("%s; %d jobs, about %s s on %d threads%n", trial.draw(), trial.jobs().size(),
				Series.format(pool.seconds()), pool.threads());
		return trial;
	}

	/**
	 * Returns the ratio of each batch: 0 where ours lost work or was cut off, and nothing
	 * where no peer finished.
	 */
	private static Optional<Result> ratios(DrawnTrial trial, Series ours) {
		if (Family.of(trial.draw()) == Family.UNGUARDED) {
			return ratiosToBootsDefault(trial);
		}
		if (!ours.failures().isEmpty()) {
			return Optional.of(unfinished(trial));
		}
		Metric seconds = Warmth.last(trial.options()).of(Metric.SECONDS);
		return compare(trial, ours,
				new Sweep(
						new Sweep.Plan(trial::run, seconds, PoolModel.SIZES, trial.bestPool().threads(),
								trial.jobs().size(), trial.options().runsOr(1), trial.limitSeconds(), false),
						trial.options())
					.bestPeer());
	}

	private static Optional<Result> ratiosToBootsDefault(DrawnTrial trial) {
		List<Series> both = Lineup.interleave(List.of(Subject.OURS.toString(), Subject.BOOT_DEFAULT.toString()),
				trial.options().runsOr(1), (subject) -> trial.runAtBootsPeak(Subject.parse(subject)));
		Series ours = both.get(0);
		Series boot = both.get(1);
		if (!boot.failures().isEmpty()) {
			return Optional.empty();
		}
		return ours.failures().isEmpty() ? compare(trial, ours, boot) : Optional.of(unfinished(trial));
	}

	private static Optional<Result> compare(DrawnTrial trial, Series ours, Series peer) {
		Result ratios = ofEachBatch(trial, (batch) -> batch.of(Metric.SECONDS).ratio(ours, peer));
		double cores = peer.median(Warmth.last(trial.options()).of(Metric.BUSY_CORES).name());
		System.out
			.println("  " + ratios + ": " + peer.label() + ", which keeps " + Series.format(cores) + " cores busy");
		return peer.results().isEmpty() ? Optional.empty() : Optional.of(ratios);
	}

	private static Result unfinished(DrawnTrial trial) {
		System.out.println("  ratio 0: ours did not finish");
		return ofEachBatch(trial, (batch) -> 0.0);
	}

	private static Result ofEachBatch(DrawnTrial trial, Function<Warmth, Double> ratio) {
		return Result.of(Warmth.batches(trial.options())
			.stream()
			.collect(Collectors.toMap((batch) -> batch.of(RATIO).name(), ratio)));
	}

	private static List<Row> rows(Family family, List<Result> draws, Warmth batch) {
		String name = "%s (%d draws), %s".formatted(Draw.label(family), draws.size(), batch);
		Metric ratio = batch.of(RATIO);
		double least = draws.stream().mapToDouble((draw) -> draw.get(ratio.name())).min().orElseThrow();
		boolean againstBoot = family == Family.UNGUARDED;
		Series peer = Series.constant(againstBoot ? Subject.BOOT_DEFAULT.toString() : "the best for each draw",
				ratio.name(), 1);
		boolean warm = batch == Warmth.WARM;
		return List.of(
				new Row(name + ", median", ratio, new Series("ours", draws), peer,
						warm ? family.medianTarget : Row.NO_TARGET),
				new Row(name + ", worst", ratio, Series.constant("ours", ratio.name(), least), peer,
						(warm || againstBoot) ? family.worstTarget : Row.NO_TARGET));
	}

}
