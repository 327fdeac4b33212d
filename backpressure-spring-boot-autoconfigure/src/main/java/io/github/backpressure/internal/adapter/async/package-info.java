/**
 * Finds and checks {@code @Async} methods, and advises them so that an executor knows
 * which method a task is. Uses {@code async}.
 */
@NullMarked
package io.github.backpressure.internal.adapter.async;

import org.jspecify.annotations.NullMarked;
