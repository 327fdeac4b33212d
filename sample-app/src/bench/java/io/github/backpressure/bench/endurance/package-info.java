/** Long and rough runs that check, by assertions, that nothing leaks or vanishes. */
@NullMarked
package io.github.backpressure.bench.endurance;

import org.jspecify.annotations.NullMarked;
