/**
 * The concurrency limit of one kind of task. Uses only the JDK.
 */
@NullMarked
package io.github.backpressure.internal.limit;

import org.jspecify.annotations.NullMarked;
