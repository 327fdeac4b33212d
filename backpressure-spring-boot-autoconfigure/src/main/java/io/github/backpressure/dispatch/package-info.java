/**
 * The engine under executors and channels: capacity, order, workers, counts and shutdown.
 * It knows nothing of keys or merging. May use {@code constraint}.
 * <p>
 * Applications need only {@link io.github.backpressure.dispatch.JointShutdown}; the other
 * public types are here for the sibling packages.
 */
@NullMarked
package io.github.backpressure.dispatch;

import org.jspecify.annotations.NullMarked;
