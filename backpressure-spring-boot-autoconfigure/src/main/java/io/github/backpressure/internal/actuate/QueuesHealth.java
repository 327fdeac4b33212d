package io.github.backpressure.internal.actuate;

import java.util.LinkedHashMap;
import java.util.Map;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.internal.pressure.Pressure;
import io.github.backpressure.internal.pressure.PressureWatch;

/**
 * The health of the queues, in terms that belong to neither Boot line.
 *
 * @param status {@code UP}, or {@code BACKPRESSURE} while any queue is under pressure
 * @param details the state of each queue, by name
 */
public record QueuesHealth(String status, Map<String, Object> details) {

	/** Judges every queue as it is now. */
	public static QueuesHealth of(Queues queues, PressureWatch watch) {
		boolean underPressure = false;
		Map<String, Object> details = new LinkedHashMap<>();
		for (ManagedQueue queue : queues.all()) {
			Pressure.Verdict verdict = watch.judge(queue);
			underPressure |= verdict.underPressure();
			details.put(queue.name(), describe(verdict));
		}
		return new QueuesHealth(status(underPressure), details);
	}

	private static Map<String, Object> describe(Pressure.Verdict verdict) {
		Map<String, Object> detail = new LinkedHashMap<>();
		detail.put("status", status(verdict.underPressure()));
		if (verdict.underPressure()) {
			detail.put("reason", String.join(", ", verdict.reasons()));
		}
		detail.put("used", verdict.usage().used());
		detail.put("capacity", verdict.usage().capacity());
		return detail;
	}

	private static String status(boolean underPressure) {
		return underPressure ? "BACKPRESSURE" : "UP";
	}

}
