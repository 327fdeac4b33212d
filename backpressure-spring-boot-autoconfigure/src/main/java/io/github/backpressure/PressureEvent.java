package io.github.backpressure;

import java.time.Duration;
import java.util.List;

/**
 * An application event for a queue that comes under pressure or recovers. For each queue
 * the two alternate, starting with {@link Began}.
 */
public sealed interface PressureEvent {

	/** Returns the name of the queue. */
	String queue();

	/** Returns how full the queue was at the crossing. */
	QueueUsage usage();

	/**
	 * A queue has come under pressure.
	 *
	 * @param queue the name of the queue
	 * @param usage how full it was
	 * @param reasons the causes at that moment, in the health component's words
	 */
	record Began(String queue, QueueUsage usage, List<String> reasons) implements PressureEvent {

		public Began {
			reasons = List.copyOf(reasons);
		}

	}

	/**
	 * No cause of pressure is left.
	 *
	 * @param queue the name of the queue
	 * @param usage how full it was
	 * @param duration how long the pressure lasted
	 */
	record Ended(String queue, QueueUsage usage, Duration duration) implements PressureEvent {
	}

}
