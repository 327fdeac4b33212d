package io.github.backpressure.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What one queue did, in reality or in a replay. Both are summed up by this one class, so
 * that their figures compare.
 */
final class History {

	final List<Span> spans = new ArrayList<>();

	final Map<String, NavigableMap<Long, Reading>> readings = new TreeMap<>();

	void add(String resource, Reading reading) {
		this.readings.computeIfAbsent(resource, (name) -> new TreeMap<>()).put(reading.at(), reading);
	}

	NavigableMap<Long, Reading> readingsOf(String resource) {
		return this.readings.getOrDefault(resource, Collections.emptyNavigableMap());
	}

	long firstSubmission() {
		return this.spans.stream().mapToLong(Span::submittedAt).min().orElse(0);
	}

	long lastEnd() {
		return this.spans.stream().mapToLong(Span::endedAt).max().orElse(0);
	}

	Figures figures(String strategy, Map<String, Double> thresholds) {
		long[] waits = this.spans.stream().mapToLong(Span::waitNanos).sorted().toArray();
		double meanWait = this.spans.stream().mapToDouble(Span::waitNanos).average().orElse(0);
		long p99Wait = (waits.length > 0) ? waits[(int) Math.ceil(0.99 * waits.length) - 1] : 0;
		this.spans.sort(Comparator.comparingLong(Span::submittedAt));
		Map<String, Duration> over = new TreeMap<>();
		this.readings.forEach((resource, series) -> over.put(resource, Duration.ofNanos(nanosOverThreshold(series))));
		return new Figures(strategy, thresholds, waits.length, Duration.ofNanos(lastEnd() - firstSubmission()),
				Duration.ofNanos(Math.round(meanWait)), Duration.ofNanos(p99Wait), Collections.unmodifiableMap(over));
	}

	/** A reading stands until the next, and counts only while the queue has work. */
	private long nanosOverThreshold(NavigableMap<Long, Reading> series) {
		long total = 0;
		long at = Long.MIN_VALUE;
		for (Span span : this.spans) {
			at = Math.max(at, span.submittedAt());
			while (at < span.endedAt()) {
				Map.Entry<Long, Reading> last = series.floorEntry(at);
				Long next = series.higherKey(at);
				long until = (next != null) ? Math.min(next, span.endedAt()) : span.endedAt();
				if (last != null && last.getValue().measured() > last.getValue().threshold()) {
					total += until - at;
				}
				at = until;
			}
		}
		return total;
	}

}
