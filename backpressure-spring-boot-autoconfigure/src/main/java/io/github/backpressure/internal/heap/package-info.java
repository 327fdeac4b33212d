/**
 * What tasks, backlogs and the rest of the application hold of the heap, and the explicit
 * collections that measure it. May use {@code resource}.
 */
@NullMarked
package io.github.backpressure.internal.heap;

import org.jspecify.annotations.NullMarked;
