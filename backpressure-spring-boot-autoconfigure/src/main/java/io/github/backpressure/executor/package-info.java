/**
 * Executors: tasks with futures, on the engine. May use {@code dispatch}.
 */
@NullMarked
package io.github.backpressure.executor;

import org.jspecify.annotations.NullMarked;
