/**
 * The evidence: the {@code queues} endpoint, the health component and the meters. Uses
 * only the root package's snapshots.
 */
@NullMarked
package io.github.backpressure.actuate;

import org.jspecify.annotations.NullMarked;
