package io.github.backpressure.bench.report;

import java.util.List;

import io.github.backpressure.bench.harness.Lineup;
import io.github.backpressure.bench.harness.Metric;
import io.github.backpressure.bench.harness.Series;

/** Prints the medians of the subjects that {@code bench.only} names. */
public final class LineupTable {

	private static final String NAMES = "%-22s %-12s";

	private static final String CELL = " %16s";

	private LineupTable() {
	}

	public static void print(List<Lineup> lineups) {
		System.out.printf("%nMedians. In brackets, how many times better the first subject is.%n");
		List<Metric> heading = List.of();
		for (Lineup lineup : lineups) {
			if (!lineup.metrics().equals(heading)) {
				heading = lineup.metrics();
				System.out.printf(NAMES, "", "");
				heading.forEach((metric) -> System.out.printf(CELL, metric.name()));
				System.out.println();
			}
			lineup.subjects().forEach((subject) -> printLine(lineup, subject));
		}
	}

	private static void printLine(Lineup lineup, Series subject) {
		Series first = lineup.subjects().get(0);
		System.out.printf(NAMES, lineup.workload(), subject.label());
		for (Metric metric : lineup.metrics()) {
			String ratio = subject.equals(first) ? "" : " (" + Series.format(metric.ratio(first, subject)) + ")";
			System.out.printf(CELL, Series.format(subject.median(metric.name())) + ratio);
		}
		List<String> failures = subject.failures();
		System.out.println(failures.isEmpty() ? ""
				: "  %d of %d runs: %s".formatted(failures.size(), subject.results().size(), failures.get(0)));
	}

}
