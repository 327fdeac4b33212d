package io.github.backpressure;

import java.time.Duration;

/**
 * What became of a queue's work during its shutdown.
 *
 * @param queue the name of the queue
 * @param mode the configured mode
 * @param complete whether the mode was carried out within its timeout, leaving nothing
 * running
 * @param elapsed how long the shutdown took
 * @param completed tasks that returned meanwhile
 * @param failed tasks that threw or timed out meanwhile
 * @param cancelled tasks that were cancelled meanwhile
 * @param aborted tasks that were given up
 * @param stillRunning tasks that were interrupted and had not ended
 */
public record ShutdownReport(String queue, ShutdownMode mode, boolean complete, Duration elapsed, long completed,
		long failed, long cancelled, long aborted, int stillRunning) {

	@Override
	public String toString() {
		return "Queue '%s' shut down (%s): %s after %d ms; completed=%d, failed=%d, cancelled=%d, aborted=%d, still running=%d"
			.formatted(this.queue, this.mode.label(), this.complete ? "complete" : "incomplete",
					this.elapsed.toMillis(), this.completed, this.failed, this.cancelled, this.aborted,
					this.stillRunning);
	}

}
