/**
 * Decides whether a task may start, and go on from a checkpoint. {@code Rules} is the
 * decision, and the other classes measure for it or carry it out. May use
 * {@code constraint}, {@code internal.heap}, {@code internal.limit} and {@code resource}.
 */
@NullMarked
package io.github.backpressure.internal.gate;

import org.jspecify.annotations.NullMarked;
