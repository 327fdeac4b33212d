package io.github.backpressure.constraint;

import java.time.Duration;

/**
 * A strategy's reason for holding the head of a queue.
 *
 * @param resource the resource that has no room
 * @param rule the rule that says so
 * @param load the load that it saw
 * @param threshold the limit that it compared the load with
 * @param recheck how soon to ask again, unless a task ends first
 */
public record Objection(String resource, String rule, double load, double threshold, Duration recheck) {

	/** The resource of a rule that limits how many tasks run. */
	public static final String CONCURRENCY = "concurrency";

	private static final Duration SOON = Duration.ofMillis(5);

	/** Creates an objection that is reconsidered within 5 ms. */
	public Objection(String resource, String rule, double load, double threshold) {
		this(resource, rule, load, threshold, SOON);
	}

}
