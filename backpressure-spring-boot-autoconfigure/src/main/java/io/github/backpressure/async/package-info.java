/**
 * The executor for {@code @Async}, and the annotations that describe its tasks. Uses
 * {@code executor}.
 */
@NullMarked
package io.github.backpressure.async;

import org.jspecify.annotations.NullMarked;
