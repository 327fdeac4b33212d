package io.github.backpressure.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import io.github.backpressure.bench.admission.AdmissionComparison;
import io.github.backpressure.bench.clients.ClientComparison;
import io.github.backpressure.bench.drawn.DrawnComparison;
import io.github.backpressure.bench.footprint.Footprints;
import io.github.backpressure.bench.handoff.Microbenchmarks;
import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.real.CheckpointComparison;
import io.github.backpressure.bench.real.RealComparison;
import io.github.backpressure.bench.report.LineupTable;
import io.github.backpressure.bench.report.Report;

/** Runs the comparisons that {@link Options} selects, and reports them. */
public final class Suite {

	private Suite() {
	}

	public static void main(String[] args) throws IOException {
		Options options = Options.fromSystemProperties();
		List<Comparison> selected = select(options.workloads());
		List<Row> rows = new ArrayList<>();
		List<Lineup> lineups = new ArrayList<>();
		for (int i = 0; i < selected.size(); i++) {
			Comparison comparison = selected.get(i);
			System.out.printf("[%d/%d] %s%n", i + 1, selected.size(), comparison.name());
			if (!options.only().isEmpty()) {
				lineups.addAll(comparison.runOnly(options.only(), options));
			}
			else {
				rows.addAll(comparison.run(options));
				// Written as it grows, so that an interrupted suite leaves its results.
				new Report(rows, options).writeTable();
			}
		}
		if (!lineups.isEmpty()) {
			LineupTable.print(lineups);
		}
		if (!rows.isEmpty()) {
			new Report(rows, options).publish();
		}
	}

	private static List<Comparison> select(List<String> names) {
		List<Comparison> all = Stream
			.of(RealComparison.all(), List.<Comparison>of(new CheckpointComparison()), ClientComparison.all(),
					DrawnComparison.all(), AdmissionComparison.all(), Microbenchmarks.all(), Footprints.all())
			.flatMap(List::stream)
			.toList();
		for (String name : names) {
			if (all.stream().noneMatch((comparison) -> comparison.isCalled(name))) {
				throw new IllegalArgumentException("bench.workloads: '%s' is none of %s".formatted(name,
						all.stream().flatMap((each) -> Stream.of(each.group(), each.name())).distinct().toList()));
			}
		}
		return all.stream()
			.filter((each) -> names.isEmpty() ? each.runsByDefault() : names.stream().anyMatch(each::isCalled))
			.toList();
	}

}
