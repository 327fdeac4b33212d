/**
 * Carries the description of an {@code @Async} call from its proxy to its executor, and a
 * {@code void} method's failure back. Uses {@code constraint}.
 */
@NullMarked
package io.github.backpressure.internal.invocation;

import org.jspecify.annotations.NullMarked;
