package io.github.backpressure.internal.adapter.kafka;

import java.time.Duration;

import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

/**
 * What the consumers of one tied container share.
 *
 * @param container the container that the application sees
 * @param throttle the throttle of the queue that its listener feeds
 * @param syncCommits whether the application asked for synchronous commits
 * @param idleBetweenPolls the time that the application asked for between two fetches
 * @param maxPollInterval the time without a poll after which a consumer is evicted
 */
record Tie(ConcurrentMessageListenerContainer<?, ?> container, QueueThrottle throttle, boolean syncCommits,
		Duration idleBetweenPolls, Duration maxPollInterval) {
}
