/** Jobs that call a language model's API, and a stand-in for it. */
@NullMarked
package io.github.backpressure.bench.real.llm;

import org.jspecify.annotations.NullMarked;
