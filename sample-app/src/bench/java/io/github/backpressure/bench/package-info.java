/** The benchmark suite. Start at {@link io.github.backpressure.bench.Suite}. */
@NullMarked
package io.github.backpressure.bench;

import org.jspecify.annotations.NullMarked;
