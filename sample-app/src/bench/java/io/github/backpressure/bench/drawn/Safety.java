package io.github.backpressure.bench.drawn;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Result;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;

/**
 * Counts the draws in which ours loses work, and finds out whether Boot's default
 * survives them.
 */
final class Safety {

	private static final Metric SURVIVED = Metric.rate("draws without a loss");

	private final List<Verdict> verdicts = new ArrayList<>();

	/** Records our runs of a draw. Only after a loss do the others run. */
	void judge(DrawnTrial trial, Series ours) {
		boolean lost = ours.results().stream().anyMatch(Result::lostWork);
		boolean slow = !lost && !ours.failures().isEmpty();
		// A run that is cut off has lost nothing, so doubt counts against ours.
		boolean bootSurvives = lost && !trial.runAtBootsPeak(Subject.BOOT_DEFAULT).lostWork();
		this.verdicts.add(new Verdict(trial.draw().number(), lost, slow, bootSurvives));
	}

	/**
	 * Prints the numbers of the draws behind each count, and returns the table's rows.
	 */
	List<Row> report() {
		List<Row> rows = new ArrayList<>();
		rows.add(row("safety, every draw", (verdict) -> true, Row.NO_TARGET));
		rows.add(row("safety, where Boot's default survives", (verdict) -> !verdict.lost() || verdict.bootSurvives(),
				1));
		rows.add(row("safety, counting a cut-off as a loss", (verdict) -> true,
				(verdict) -> verdict.lost() || verdict.slow(), Row.NO_TARGET));
		return rows;
	}

	private Row row(String name, Predicate<Verdict> counted, double target) {
		return row(name, counted, Verdict::lost, target);
	}

	private Row row(String name, Predicate<Verdict> counted, Predicate<Verdict> failed, double target) {
		List<Verdict> all = this.verdicts.stream().filter(counted).toList();
		List<Integer> lost = all.stream().filter(failed).map(Verdict::number).toList();
		System.out.printf("  %s: lost %d of %d draws %s%n", name, lost.size(), all.size(), lost);
		return new Row(name, SURVIVED, Series.constant("ours", SURVIVED.name(), all.size() - lost.size()),
				Series.constant("all such draws", SURVIVED.name(), all.size()), target);
	}

	private record Verdict(int number, boolean lost, boolean slow, boolean bootSurvives) {
	}

}
