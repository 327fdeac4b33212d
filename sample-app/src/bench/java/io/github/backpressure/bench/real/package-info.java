/** Jobs as a team would write them, in a web service with PostgreSQL behind it. */
@NullMarked
package io.github.backpressure.bench.real;

import org.jspecify.annotations.NullMarked;
