/**
 * Measures load: the monitors, the one sampler that reads them, and the JVM's raw
 * counters. Uses only the JDK and file parsers.
 */
@NullMarked
package io.github.backpressure.resource;

import org.jspecify.annotations.NullMarked;
