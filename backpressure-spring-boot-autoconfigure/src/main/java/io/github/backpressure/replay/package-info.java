/**
 * Runs jobs through a strategy on a simulated machine with a virtual clock. May use
 * {@code constraint}.
 */
@NullMarked
package io.github.backpressure.replay;

import org.jspecify.annotations.NullMarked;
