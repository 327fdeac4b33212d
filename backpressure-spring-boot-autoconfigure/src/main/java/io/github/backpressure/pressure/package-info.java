/**
 * Judges when a queue is under pressure, and tells the application through events and
 * readiness. Uses only the root package.
 */
@NullMarked
package io.github.backpressure.pressure;

import org.jspecify.annotations.NullMarked;
