package io.github.backpressure;

import java.time.Duration;
import java.util.Map;

import org.jspecify.annotations.Nullable;

/**
 * The state of a queue. At rest, {@code submitted} is the sum of the outcomes,
 * {@code queued} and {@code running}.
 *
 * @param name the name of the queue
 * @param settings the settings in force
 * @param state where the queue is in its life
 * @param queued accepted work that is not running
 * @param running work that a thread is on
 * @param threads worker threads alive, idle ones included
 * @param peakQueued the most work seen queued
 * @param oldestAge how long the oldest queued work has waited, or zero
 * @param heldBy what holds the head, or would hold it in observe-only mode
 * @param submitted all submissions, refused ones included
 * @param blocked submissions that have had to wait for room
 * @param blockedNow producers that are waiting for room
 * @param blockedTime the total time that producers have waited
 * @param outcomes the count of every outcome
 * @param refusals the count of every reason for refusing or discarding work
 * @param admission the gate, if the queue is resource-constraining
 * @param lastShutdown the report of the shutdown, once it is over
 * @param channel what else there is to know, if the queue is a channel
 */
public record QueueSnapshot(String name, QueueSettings settings, QueueState state, int queued, int running, int threads,
		int peakQueued, Duration oldestAge, @Nullable Hold heldBy, long submitted, long blocked, int blockedNow,
		Duration blockedTime, Map<Outcome, Long> outcomes, Map<RefusalReason, Long> refusals,
		@Nullable AdmissionSnapshot admission, @Nullable ShutdownReport lastShutdown,
		@Nullable ChannelSnapshot channel) {

	/** Returns how many submissions have ended in the given outcome. */
	public long count(Outcome outcome) {
		return this.outcomes.getOrDefault(outcome, 0L);
	}

	/** Returns how many submissions were refused or discarded for the given reason. */
	public long count(RefusalReason reason) {
		return this.refusals.getOrDefault(reason, 0L);
	}

}
