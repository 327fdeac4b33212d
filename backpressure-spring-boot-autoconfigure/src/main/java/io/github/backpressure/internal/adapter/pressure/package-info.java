/**
 * Judges when a queue is under pressure, and tells the application through events and
 * readiness. May use the root package and {@code internal}.
 */
@NullMarked
package io.github.backpressure.internal.adapter.pressure;

import org.jspecify.annotations.NullMarked;
