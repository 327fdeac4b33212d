/** Synthetic workloads whose parameters the seed draws over wide ranges. */
@NullMarked
package io.github.backpressure.bench.drawn;

import org.jspecify.annotations.NullMarked;
