/**
 * The gate around any {@link java.util.concurrent.BlockingQueue}, and a thread pool that
 * is safe on top of it. May use {@code constraint}.
 */
@NullMarked
package io.github.backpressure.queue;

import org.jspecify.annotations.NullMarked;
