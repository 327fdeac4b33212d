package io.github.backpressure.internal.adapter.actuate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import io.github.backpressure.ManagedQueue;
import io.github.backpressure.Queues;
import io.github.backpressure.RunningTask;
import io.github.backpressure.internal.adapter.pressure.Pressure;
import io.github.backpressure.internal.adapter.pressure.PressureWatch;

/**
 * The health of the queues, in terms that belong to neither Boot line.
 *
 * @param status {@code UP}, or {@code BACKPRESSURE} while any queue is under pressure or
 * has a stuck task
 * @param details the state of each queue, by name
 */
public record QueuesHealth(String status, Map<String, Object> details) {

	/** Judges every queue as it is now. */
	public static QueuesHealth of(Queues queues, PressureWatch watch) {
		boolean underPressure = false;
		Map<String, Object> details = new LinkedHashMap<>();
		for (ManagedQueue queue : queues.all()) {
			Pressure.Verdict verdict = watch.judge(queue);
			List<String> reasons = new ArrayList<>(verdict.reasons());
			queue.runningTasks()
				.stream()
				.filter(RunningTask::stuck)
				.collect(Collectors.groupingBy(RunningTask::kind, LinkedHashMap::new, Collectors.counting()))
				.forEach((kind, count) -> reasons.add("stuck: " + count + " of " + kind));
			underPressure |= !reasons.isEmpty();
			details.put(queue.name(), describe(verdict, reasons));
		}
		return new QueuesHealth(status(underPressure), details);
	}

	private static Map<String, Object> describe(Pressure.Verdict verdict, List<String> reasons) {
		Map<String, Object> detail = new LinkedHashMap<>();
		detail.put("status", status(!reasons.isEmpty()));
		if (!reasons.isEmpty()) {
			detail.put("reason", String.join(", ", reasons));
		}
		detail.put("used", verdict.usage().used());
		detail.put("capacity", verdict.usage().capacity());
		return detail;
	}

	private static String status(boolean underPressure) {
		return underPressure ? "BACKPRESSURE" : "UP";
	}

}
