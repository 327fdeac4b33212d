package io.github.backpressure;

import java.time.Duration;

/**
 * A task that a thread is on. It carries neither arguments nor a key.
 *
 * @param kind the task's method or class
 * @param age how long it has been running
 * @param stuck whether it has run far longer than its kind does, or stops its queue by
 * waiting while work that it submitted is queued behind it
 */
public record RunningTask(String kind, Duration age, boolean stuck) {
}
