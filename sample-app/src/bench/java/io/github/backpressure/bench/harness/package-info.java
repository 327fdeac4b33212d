/** What all benchmarks share: options, the executors under test, and fresh JVMs. */
@NullMarked
package io.github.backpressure.bench.harness;

import org.jspecify.annotations.NullMarked;
