package io.github.backpressure.bench.harness;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How one run ended. A measured JVM hands it to the suite as its last line of output.
 *
 * @param metrics what was measured; empty unless the run finished
 * @param failure why it did not finish; empty if it did
 */
public record Result(Map<String, Double> metrics, String failure) {

	/** A run that was stopped for being far behind the best. It has lost nothing. */
	public static final Result CUT_OFF = failed("cut off");

	static final String PREFIX = "RESULT ";

	public static Result of(Map<String, Double> metrics) {
		return new Result(new TreeMap<>(metrics), "");
	}

	public static Result failed(String reason) {
		return new Result(Map.of(), reason);
	}

	static Result parse(String line) {
		String[] parts = line.substring(PREFIX.length()).split(";", -1);
		Map<String, Double> metrics = new TreeMap<>();
		for (int i = 1; i < parts.length; i += 2) {
			metrics.put(parts[i], Double.valueOf(parts[i + 1]));
		}
		return new Result(metrics, parts[0]);
	}

	public boolean finished() {
		return this.failure.isEmpty();
	}

	public double get(String metric) {
		return Objects.requireNonNull(this.metrics.get(metric), metric);
	}

	/** Hands this result to the suite and ends the JVM, whatever is still running. */
	public void exit() {
		StringBuilder line = new StringBuilder(PREFIX + this.failure);
		this.metrics.forEach((name, value) -> line.append(';').append(name).append(';').append(value));
		System.out.println(line);
		Runtime.getRuntime().halt(0);
	}

	@Override
	public String toString() {
		return !finished() ? this.failure
				: this.metrics.entrySet()
					.stream()
					.map((metric) -> Series.format(metric.getValue()) + " " + metric.getKey())
					.collect(Collectors.joining(", "));
	}

}
