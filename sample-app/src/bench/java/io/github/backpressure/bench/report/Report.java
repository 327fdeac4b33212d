package io.github.backpressure.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;

/**
 * The results as a Markdown table and a chart.
 *
 * @param rows the comparisons
 * @param options how they were run
 */
public record Report(List<Row> rows, Options options) {

	private static final String NOTES = """
			A ratio above 1 favours ours. Figures are medians, and spread is the range of the runs over their median. \
			A peer is written `name:threads`: `spring` is `ThreadPoolTaskExecutor`, `jdk` is `ThreadPoolExecutor` over \
			`ArrayBlockingQueue`, `jboss` is `EnhancedQueueExecutor` and `bulkhead` is `ThreadPoolBulkhead`. \
			`temporal:N` is Temporal's `ResourceBasedSlotSupplier` with a ramp throttle of N ms. \
			A warm figure is from a second batch in the same JVM. \
			A peer that loses a task does not count. Only ours records meters.""";

	private static final String SWEEP = """
			Sizes up to %d are swept with `spring` in single runs, and so is the throttle of `temporal`. On the \
			workloads of fixed sizes, the other three pools are tried at the best size, and `vegas` and `gradient2` \
			with their defaults. The winner is repeated.""";

	private static final String QUICK = """
			Quick mode: no sweep. The peer is `spring` at a guessed size, which may not be its best.""";

	public void writeTable() throws IOException {
		Files.writeString(Files.createDirectories(this.options.output()).resolve("results.md"), markdown());
	}

	/** Prints the table and draws the chart. */
	public void publish() throws IOException {
		System.out.printf("%n%s%n", markdown());
		RatioChart.write(this.rows, this.options.output().resolve("ratios.png"));
		System.out.println("Wrote results.md and ratios.png in " + this.options.output().toAbsolutePath());
	}

	private String markdown() {
		return """
				| Workload | Unit | Ours | Peer | Peer's figure | Ratio | Target | Spread (ours, peer) | Lost tasks |
				|---|---|--:|---|--:|--:|---|---|---|
				%s

				%s

				%s %s
				""".formatted(this.rows.stream().map(Report::line).collect(Collectors.joining("\n")), conditions(),
				NOTES, this.options.quick() ? QUICK : SWEEP.formatted(this.options.maxSize()));
	}

	private String conditions() {
		return "Seed %d, %d run(s) (%d of a draw), %d cores, %s %s, suite on Java %s. Each run is a fresh JVM with `%s`."
			.formatted(this.options.seed(), this.options.runs(), this.options.runsOr(1),
					Runtime.getRuntime().availableProcessors(), System.getProperty("os.name"),
					System.getProperty("os.arch"), System.getProperty("java.version"),
					String.join(" ", this.options.jvmFlags()));
	}

	private static String line(Row row) {
		String metric = row.metric().name();
		List<String> failures = row.ours().failures();
		String ratio = Double.isInfinite(row.ratio()) ? "∞" : Series.format(row.ratio());
		return Stream
			.of(row.workload(), metric, Series.format(row.ours().median(metric)), row.peer().label(), peerFigure(row),
					ratio, target(row), percent(row.ours().spread(metric)) + ", " + percent(row.peer().spread(metric)),
					failures.isEmpty() ? "0" : "**" + String.join("; ", failures) + "**")
			.collect(Collectors.joining(" | ", "| ", " |"));
	}

	private static String peerFigure(Row row) {
		List<String> failures = row.peer().failures();
		return failures.isEmpty() ? Series.format(row.peer().median(row.metric().name())) : failures.get(0);
	}

	private static String target(Row row) {
		if (!row.hasTarget()) {
			return "";
		}
		String verdict = Double.isNaN(row.ratio()) ? "" : " met";
		return Series.format(row.target()) + (row.missed() ? " **missed**" : verdict);
	}

	private static String percent(double share) {
		return Double.isFinite(share) ? Math.round(100 * share) + "%" : "-";
	}

}
