/** The table and the chart. */
@NullMarked
package io.github.backpressure.bench.report;

import org.jspecify.annotations.NullMarked;
