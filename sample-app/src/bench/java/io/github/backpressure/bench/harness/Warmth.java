package io.github.backpressure.bench.harness;

import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Which of a JVM's two batches a figure is from. Both have the same jobs. */
public enum Warmth {

	/** The first: little is compiled, and the executor has learned nothing. */
	COLD,

	/** The second, as in a service that has run for a while. */
	WARM;

	/** Returns the batches of a run, in order. */
	public static List<Warmth> batches(Options options) {
		return options.coldOnly() ? List.of(COLD) : List.of(COLD, WARM);
	}

	/** Returns the batch by which peers are ranked. */
	public static Warmth last(Options options) {
		return options.coldOnly() ? COLD : WARM;
	}

	/** Returns the seconds after which the last batch of a run has been cut off. */
	public static double totalSeconds(double coldLimitSeconds, double cutOffSeconds, Options options) {
		return options.coldOnly() ? cutOffSeconds : coldLimitSeconds + cutOffSeconds;
	}

	/**
	 * Runs each batch, until one fails.
	 * @param coldLimitSeconds the time for a cold batch that is not the last. A leader's
	 * warm time says nothing about it
	 * @param cutOffSeconds the time for the last batch
	 */
	public static Result measure(double coldLimitSeconds, double cutOffSeconds, Options options,
			Supplier<Result> batch) {
		Result cold = COLD.mark(Progress.within(options.coldOnly() ? cutOffSeconds : coldLimitSeconds, batch));
		return (options.coldOnly() || !cold.finished()) ? cold
				: cold.and(WARM.mark(Progress.within(cutOffSeconds, batch)));
	}

	/** Returns the metric as it is called in this batch. */
	public Metric of(Metric metric) {
		return new Metric(name(metric.name()), metric.higherIsBetter());
	}

	private Result mark(Result result) {
		return !result.finished() ? Result.failed(result.failure() + " (" + this + ")")
				: Result.of(result.metrics().keySet().stream().collect(Collectors.toMap(this::name, result::get)));
	}

	private String name(String metric) {
		return metric + " " + this;
	}

	@Override
	public String toString() {
		return name().toLowerCase(Locale.ROOT);
	}

}
