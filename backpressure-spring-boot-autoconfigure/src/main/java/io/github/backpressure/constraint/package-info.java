/**
 * Decides whether a task may start, and go on from a checkpoint: the gate, its strategies
 * and its measurements. May use {@code internal.heap}, {@code internal.limit} and
 * {@code resource}.
 */
@NullMarked
package io.github.backpressure.constraint;

import org.jspecify.annotations.NullMarked;
