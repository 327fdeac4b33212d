/**
 * What the sources of checkpoints may ask of the task that is running on their thread,
 * and the limit on the connections that tasks hold. Uses only the JDK.
 */
@NullMarked
package io.github.backpressure.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
