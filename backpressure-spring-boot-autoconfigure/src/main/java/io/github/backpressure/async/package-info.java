/**
 * The Spring face of an executor: the {@code AsyncTaskExecutor}, its decorators, and what
 * tells it which {@code @Async} method a task is. Uses {@code executor}.
 */
@NullMarked
package io.github.backpressure.async;

import org.jspecify.annotations.NullMarked;
