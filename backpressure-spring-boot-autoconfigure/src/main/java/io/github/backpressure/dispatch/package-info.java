/**
 * What executors and channels share: the base of their builders, and the shutdown of
 * several together. May use {@code internal.engine}.
 */
@NullMarked
package io.github.backpressure.dispatch;

import org.jspecify.annotations.NullMarked;
