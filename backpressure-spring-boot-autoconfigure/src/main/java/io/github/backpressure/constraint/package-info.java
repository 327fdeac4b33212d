/**
 * Decides whether the head of a queue may start: the gate, its strategies, and what they
 * learn about tasks. May use {@code resource}.
 */
@NullMarked
package io.github.backpressure.constraint;

import org.jspecify.annotations.NullMarked;
