/**
 * Feeds a queue from Kafka at least once, and leaves the backlog in the broker.
 * <p>
 * The container intercepts, filters, handles errors and acknowledges as it does for a
 * synchronous listener. The tie works below it, in a proxy of the Kafka consumer, which
 * decides when the container gets a record and when an offset is committed. Uses
 * {@code internal.adapter.pressure}, and the completions of {@code channel}.
 */
@NullMarked
package io.github.backpressure.internal.adapter.kafka;

import org.jspecify.annotations.NullMarked;
