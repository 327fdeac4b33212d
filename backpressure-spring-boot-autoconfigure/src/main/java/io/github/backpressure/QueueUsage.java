package io.github.backpressure;

import org.jspecify.annotations.Nullable;

/**
 * The few figures that tell whether a queue is under pressure. Reading them takes no
 * lock.
 *
 * @param used queued plus running work
 * @param capacity the bound on {@code used}
 * @param refused all submissions so far that were refused or discarded
 * @param heldBy what holds the head; always null in observe-only mode
 */
public record QueueUsage(int used, int capacity, long refused, @Nullable Hold heldBy) {
}
