package io.github.backpressure.bench.admission;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.github.backpressure.bench.harness.Comparison;
import io.github.backpressure.bench.harness.Options;
import io.github.backpressure.bench.harness.Row;
import io.github.backpressure.bench.harness.Series;
import io.github.backpressure.bench.harness.Subject;

/** Runs a workload on ours and on the peers that its targets name. */
public final class AdmissionComparison implements Comparison {

	private static final Subject BOOT_DEFAULT = Subject.spring(8);

	private final Workload workload;

	private AdmissionComparison(Workload workload) {
		this.workload = workload;
	}

	public static List<Comparison> all() {
		return Stream.of(Workload.values())
			.filter((workload) -> !Workload.PHASES_OF_SHIFT.contains(workload))
			.<Comparison>map(AdmissionComparison::new)
			.toList();
	}

	@Override
	public String name() {
		return this.workload.label();
	}

	@Override
	public String group() {
		return "admission";
	}

	@Override
	public void runAlone(String subject, Options options) {
		measure(Subject.parse(subject), options);
	}

	@Override
	public List<Row> run(Options options) {
		Series ours = measure(Subject.OURS, options);
		if (this.workload == Workload.FOREGROUND) {
			return foreground(ours, options);
		}
		Row best = row("", ours, new Sweep(this.workload, options).bestPeer(), this.workload.target);
		return switch (this.workload) {
			case SHIFT -> List.of(best, row(", by phase", ours, tunedForEachPhase(options), 1 / 1.15));
			case DOWNSTREAM, DOWNSTREAM_NOISY -> List.of(best, vegas(ours, options));
			case OVERLOAD -> List.of(best, vegas(ours, options),
					row(", of capacity", ours, Series.constant("every core", Overload.IN_TIME.name(), 100), 0.9));
			default -> List.of(best);
		};
	}

	/** No sweep: the pool with the best latency is the one that does the least work. */
	private List<Row> foreground(Series ours, Options options) {
		Series boot = measure(BOOT_DEFAULT, options);
		Series perCore = measure(Subject.spring(this.workload.likelySize(new Scenarios(options))), options);
		return List.of(row("", ours, boot, this.workload.target),
				new Row(name() + ", backlog", Batch.SECONDS, ours, boot, 0.85),
				row(", a thread a core", ours, perCore, Row.NO_TARGET));
	}

	private Row vegas(Series ours, Options options) {
		return row(", Vegas", ours, measure(Subject.VEGAS, options), 1);
	}

	private static Series tunedForEachPhase(Options options) {
		List<Series> phases = Workload.PHASES_OF_SHIFT.stream()
			.map((phase) -> new Sweep(phase, options).bestSpringPool())
			.toList();
		String seconds = Batch.SECONDS.name();
		return Series.constant(phases.stream().map(Series::label).collect(Collectors.joining(" + ")), seconds,
				phases.stream().mapToDouble((phase) -> phase.median(seconds)).sum());
	}

	private Series measure(Subject subject, Options options) {
		return Series.repeat(subject, options.runs(),
				() -> Trial.fork(this.workload, subject, Trial.NO_CUT_OFF, options));
	}

	private Row row(String suffix, Series ours, Series peer, double target) {
		return new Row(name() + suffix, this.workload.metric(), ours, peer, target);
	}

}
