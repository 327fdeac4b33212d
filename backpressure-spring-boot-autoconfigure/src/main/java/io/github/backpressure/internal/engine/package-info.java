/**
 * The engine under executors and channels: capacity, order, workers, counts and shutdown.
 * It knows nothing of keys or merging. Not API. May use {@code constraint}.
 */
@NullMarked
package io.github.backpressure.internal.engine;

import org.jspecify.annotations.NullMarked;
