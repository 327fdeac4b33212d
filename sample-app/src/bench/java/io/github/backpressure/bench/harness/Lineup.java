package io.github.backpressure.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The runs of the subjects that {@code bench.only} names, on one workload.
 *
 * @param workload what was run
 * @param metrics what is compared
 * @param subjects the runs of each, in the order named
 */
public record Lineup(String workload, List<Metric> metrics, List<Series> subjects) {

	/** Runs the subjects in turn, so that a change in the machine's load hits all. */
	public static List<Series> interleave(List<String> subjects, int runs, Function<String, Result> run) {
		List<Series> all = new ArrayList<>(subjects.stream().map((each) -> new Series(each, List.of())).toList());
		for (int round = 0; round < runs; round++) {
			all.replaceAll((series) -> series.extendTo(series.results().size() + 1, () -> run.apply(series.label())));
		}
		return all;
	}

}
