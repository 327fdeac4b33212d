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

	private static final String CUT_OFF = "cut off";

	static final String PREFIX = "RESULT ";

	public static Result of(Map<String, Double> metrics) {
		return new Result(new TreeMap<>(metrics), "");
	}

	public static Result failed(String reason) {
		return new Result(Map.of(), reason);
	}

	/** Returns a run that was stopped for being slow. It has lost nothing. */
	static Result cutOff(String progress) {
		return failed(CUT_OFF + " " + progress);
	}

	/** Reads what {@link #toLine} wrote. */
	public static Result parse(String line) {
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

	public boolean wasCutOff() {
		return this.failure.startsWith(CUT_OFF);
	}

	/** True if the run failed for more than being slow. */
	public boolean lostWork() {
		return !finished() && !wasCutOff();
	}

	public double get(String metric) {
		return Objects.requireNonNull(this.metrics.get(metric), metric);
	}

	/** Returns a result with the metrics of both, or with the failures of either. */
	public Result and(Result other) {
		if (!finished() || !other.finished()) {
			return failed(finished() ? other + ", with " + this : this + ", " + other);
		}
		Map<String, Double> both = new TreeMap<>(this.metrics);
		both.putAll(other.metrics);
		return of(both);
	}

	/** Returns the form in which a result passes between processes. */
	public String toLine() {
		StringBuilder line = new StringBuilder(PREFIX + this.failure);
		this.metrics.forEach((name, value) -> line.append(';').append(name).append(';').append(value));
		return line.toString();
	}

	/** Hands this result to the suite and ends the JVM, whatever is still running. */
	public void exit() {
		System.out.println(toLine());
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
