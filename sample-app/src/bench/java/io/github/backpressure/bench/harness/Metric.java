package io.github.backpressure.bench.harness;

import java.util.Comparator;
import java.util.stream.Stream;

/**
 * A figure that runs are judged by.
 *
 * @param name its key in a {@link Result}, which is also its unit
 * @param higherIsBetter whether it is a rate rather than a cost
 */
public record Metric(String name, boolean higherIsBetter) {

	/** The time from the first submission to the end of the last job. */
	public static final Metric SECONDS = cost("s");

	/** The JVM's CPU time over those seconds, compiler and collector included. */
	public static final Metric BUSY_CORES = rate("busy cores");

	public static Metric cost(String name) {
		return new Metric(name, false);
	}

	public static Metric rate(String name) {
		return new Metric(name, true);
	}

	/** True for {@link #SECONDS}, of any batch. */
	boolean isSeconds() {
		return equals(SECONDS) || Stream.of(Warmth.values()).anyMatch((batch) -> equals(batch.of(SECONDS)));
	}

	/** Returns how many times better the first series is than the second. */
	public double ratio(Series first, Series second) {
		double quotient = first.median(this.name) / second.median(this.name);
		return this.higherIsBetter ? quotient : 1 / quotient;
	}

	public Comparator<Series> bestFirst() {
		return Comparator.comparingDouble((series) -> (this.higherIsBetter ? -1 : 1) * series.median(this.name));
	}

}
