package io.github.backpressure.internal.adapter.pressure;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * A sliding window over evenly spaced samples of why one queue's work waits. A queue at
 * its limit meets several rules by turns, so one sample alone would mislead. Not
 * thread-safe.
 */
final class RecentCauses {

	/** Long enough for a steady answer, and short enough to follow a change. */
	private static final Duration WINDOW = Duration.ofSeconds(10);

	private final Deque<Sample> samples = new ArrayDeque<>();

	void add(Cause cause, Instant now) {
		expire(now);
		this.samples.addLast(new Sample(cause, now));
	}

	/** Returns each cause with its share, the main one first. */
	List<Cause> summary(Instant now) {
		expire(now);
		return this.samples.stream()
			.map(Sample::cause)
			.collect(Collectors.groupingBy((cause) -> List.of(cause.rule(), cause.resource()), LinkedHashMap::new,
					Collectors.toList()))
			.values()
			.stream()
			.map(this::merge)
			.sorted(Comparator.comparingDouble(Cause::share).reversed())
			.toList();
	}

	/** Takes the mean loads, and the latest threshold of the kind that was held most. */
	private Cause merge(List<Cause> alike) {
		List<Double> measured = alike.stream().map(Cause::measured).filter(Objects::nonNull).toList();
		Cause usual = alike.stream()
			.collect(Collectors.groupingBy((cause) -> Objects.toString(cause.kind())))
			.values()
			.stream()
			.max(Comparator.comparingInt(List::size))
			.map((ofAKind) -> ofAKind.get(ofAKind.size() - 1))
			.orElseThrow();
		return new Cause(usual.rule(), usual.resource(), mean(alike, Cause::load), usual.threshold(),
				measured.isEmpty() ? null : mean(measured, Double::doubleValue), usual.kind(),
				(double) alike.size() / this.samples.size());
	}

	private static <T> double mean(List<T> values, ToDoubleFunction<T> figure) {
		return values.stream().collect(Collectors.averagingDouble(figure));
	}

	private void expire(Instant now) {
		while (!this.samples.isEmpty() && !this.samples.getFirst().at().plus(WINDOW).isAfter(now)) {
			this.samples.removeFirst();
		}
	}

	private record Sample(Cause cause, Instant at) {
	}

}
