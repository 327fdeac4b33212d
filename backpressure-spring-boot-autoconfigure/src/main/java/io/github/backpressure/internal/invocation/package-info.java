/**
 * Carries the description of an {@code @Async} call from its proxy to its executor. Uses
 * {@code executor}.
 */
@NullMarked
package io.github.backpressure.internal.invocation;

import org.jspecify.annotations.NullMarked;
