/** The cost of handing over one task, measured with JMH. */
@NullMarked
package io.github.backpressure.bench.handoff;

import org.jspecify.annotations.NullMarked;
