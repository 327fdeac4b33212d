package io.github.backpressure.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Repeated runs of one subject.
 *
 * @param label the subject, as the table names it
 * @param results one for each run
 */
public record Series(String label, List<Result> results) {

	public static Series repeat(Object label, int runs, Supplier<Result> run) {
		return new Series(label.toString(), Stream.generate(run).limit(runs).toList());
	}

	/** Returns a figure to compare with that is given or derived, not a subject's own. */
	public static Series constant(String label, String metric, double value) {
		return new Series(label, List.of(Result.of(Map.of(metric, value))));
	}

	/** Writes a number to three significant digits. */
	public static String format(double value) {
		return Double.isFinite(value) ? BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString() : "-";
	}

	/** Adds runs until there are so many. */
	public Series extendTo(int runs, Supplier<Result> run) {
		return new Series(this.label, Stream.concat(this.results.stream(), Stream.generate(run)).limit(runs).toList());
	}

	/** Adds runs until there are so many, or one has not finished. */
	public Series extendUnlessFailed(int runs, Supplier<Result> run) {
		Series series = this;
		while (series.results.size() < runs && series.failures().isEmpty()) {
			series = series.extendTo(series.results.size() + 1, run);
		}
		return series;
	}

	/** Returns why runs did not finish. */
	public List<String> failures() {
		return this.results.stream().filter((result) -> !result.finished()).map(Result::failure).toList();
	}

	/** Returns the median of the finished runs, or NaN if there is none. */
	public double median(String metric) {
		double[] values = sorted(metric);
		return (values.length == 0) ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
	}

	/** Returns the range as a share of the median, or NaN for fewer than two runs. */
	public double spread(String metric) {
		double[] values = sorted(metric);
		return (values.length < 2) ? Double.NaN : (values[values.length - 1] - values[0]) / median(metric);
	}

	private double[] sorted(String metric) {
		return this.results.stream().filter(Result::finished).mapToDouble((run) -> run.get(metric)).sorted().toArray();
	}

}
