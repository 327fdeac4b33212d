/** What the starter costs in idle CPU, memory, start-up time and monitoring. */
@NullMarked
package io.github.backpressure.bench.footprint;

import org.jspecify.annotations.NullMarked;
