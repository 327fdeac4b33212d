/**
 * Feeds a queue from Kafka at least once, and leaves the backlog in the broker. Uses
 * {@code pressure}, and the completions of {@code channel}.
 */
@NullMarked
package io.github.backpressure.kafka;

import org.jspecify.annotations.NullMarked;
