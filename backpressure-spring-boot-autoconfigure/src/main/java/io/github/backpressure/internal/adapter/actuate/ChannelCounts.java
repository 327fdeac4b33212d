package io.github.backpressure.internal.adapter.actuate;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Outcome;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.RefusalReason;

/** A channel's counts, with what the library did apart from what its policy decided. */
final class ChannelCounts {

	private ChannelCounts() {
	}

	static Map<String, Long> transport(QueueSnapshot queue) {
		Map<String, Long> counts = new LinkedHashMap<>();
		counts.put("sent", queue.submitted());
		counts.put("blocked", queue.blocked());
		counts.put("full",
				Stream
					.of(RefusalReason.FULL, RefusalReason.TIMED_OUT, RefusalReason.INTERRUPTED, RefusalReason.HEAP_FULL)
					.mapToLong(queue::count)
					.sum());
		counts.put("closed", queue.count(RefusalReason.CLOSED));
		add(counts, queue, Outcome.DROPPED, Outcome.EXPIRED, Outcome.ABORTED, Outcome.TIMED_OUT);
		return counts;
	}

	static Map<String, Long> domain(QueueSnapshot queue) {
		ChannelSnapshot channel = Objects.requireNonNull(queue.channel());
		Map<String, Long> counts = new LinkedHashMap<>();
		counts.put("processed", queue.count(Outcome.COMPLETED));
		add(counts, queue, Outcome.FAILED, Outcome.COALESCED, Outcome.DUPLICATE, Outcome.STALE, Outcome.CANCELLED);
		counts.put("retried", channel.retried());
		counts.put("callback-failed", channel.callbackFailures());
		return counts;
	}

	private static void add(Map<String, Long> counts, QueueSnapshot queue, Outcome... outcomes) {
		for (Outcome outcome : outcomes) {
			counts.put(outcome.label(), queue.count(outcome));
		}
	}

}
