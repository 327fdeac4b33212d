package io.github.backpressure;

import java.time.Instant;

/**
 * What keeps the head of a queue from starting.
 *
 * @param resource the resource that has no room, {@code concurrency} for a window,
 * {@code rate}, {@code per-key}, {@code retry-after}, or {@code shared-rate} while that
 * rate's store does not answer
 * @param rule the rule of the strategy that said so
 * @param load the load that the rule saw, predictions included
 * @param threshold the limit that it compared the load with
 * @param since when work began to be held
 */
public record Hold(String resource, String rule, double load, double threshold, Instant since) {
}
