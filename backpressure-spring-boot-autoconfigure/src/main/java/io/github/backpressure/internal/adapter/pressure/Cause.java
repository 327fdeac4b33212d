package io.github.backpressure.internal.adapter.pressure;

import java.util.Map;

import io.github.backpressure.AdmissionSnapshot;
import io.github.backpressure.Hold;
import io.github.backpressure.QueueSnapshot;
import io.github.backpressure.QueueState;
import org.jspecify.annotations.Nullable;

/**
 * Why a queue's work waits: a {@link Hold}, or one of the three rules named here.
 *
 * @param rule the rule
 * @param resource the resource; for {@code full-queue}, the name of that queue
 * @param load the load that the rule saw, or a number of tasks
 * @param threshold what the load was compared with
 * @param measured the resource's measured load, if it has one
 * @param kind the kind of task that the gate last held, if any
 * @param share its part of the time in which work waited, from 0 to 1
 */
public record Cause(String rule, String resource, double load, double threshold, @Nullable Double measured,
		@Nullable String kind, double share) {

	/** Most running tasks wait for room in another queue. */
	private static final String FULL_QUEUE = "full-queue";

	private static final String MAX_CONCURRENCY = "max-concurrency";

	/** Nothing holds the next task, but started ones are paused at checkpoints. */
	private static final String PAUSED = "paused";

	private static final String STORE_UNAVAILABLE = "store-unavailable";

	private static final String CONCURRENCY = "concurrency";

	/**
	 * Returns why work waits at this moment, if it does. Blocked tasks come first: the
	 * heap or the threads that they keep are only a symptom.
	 */
	static @Nullable Cause of(QueueSnapshot queue, Map<String, Integer> blockedOn, @Nullable String heldKind) {
		AdmissionSnapshot admission = queue.admission();
		int paused = (admission != null) ? admission.paused() : 0;
		Map.Entry<String, Integer> full = blockedOn.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
		if (full != null && 2 * full.getValue() >= queue.running() - paused) {
			return new Cause(FULL_QUEUE, full.getKey(), full.getValue(), queue.running() - paused, null, null, 1);
		}
		if (queue.state() == QueueState.PAUSED) {
			return null;
		}
		Hold hold = queue.heldBy();
		// Tasks can wait for these two on their threads, and so use up the concurrency.
		boolean outside = hold != null && (hold.rule().equals("retry-after") || hold.rule().equals(STORE_UNAVAILABLE));
		int limit = queue.settings().maxConcurrency();
		if (!outside && queue.queued() > 0 && queue.running() - paused >= limit) {
			return new Cause(MAX_CONCURRENCY, CONCURRENCY, queue.running(), limit, null, null, 1);
		}
		if (hold != null) {
			return of(hold, (admission != null) ? admission.measured().get(hold.resource()) : null, heldKind);
		}
		return (paused > 0) ? new Cause(PAUSED, CONCURRENCY, paused, queue.running(), null, null, 1) : null;
	}

	static Cause of(Hold hold, @Nullable Double measured, @Nullable String kind) {
		// Both rules mean that the cores are taken, and they hold work by turns.
		String rule = (hold.rule().equals("woken-first") && hold.resource().equals("cpu")) ? "cpu" : hold.rule();
		return new Cause(rule, hold.resource(), hold.load(), hold.threshold(), measured, kind, 1);
	}

	/** Returns the cause in the health component's words. */
	String phrase() {
		return switch (this.rule) {
			case FULL_QUEUE -> "blocked by queue " + this.resource;
			case MAX_CONCURRENCY -> "at max-concurrency";
			case PAUSED -> "paused at checkpoints";
			case "growth" -> Math.round(this.threshold) + " at once, for lack of checkpoints";
			case STORE_UNAVAILABLE -> "held by shared-rate: its store does not answer";
			default -> "held by " + this.resource;
		};
	}

}
