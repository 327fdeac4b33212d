/** Whole workloads, on which one untuned executor meets pools sized in hindsight. */
@NullMarked
package io.github.backpressure.bench.admission;

import org.jspecify.annotations.NullMarked;
