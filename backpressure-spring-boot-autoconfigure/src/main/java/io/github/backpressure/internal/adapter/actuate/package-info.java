/**
 * The evidence: the {@code queues} endpoint, the live view, the health component and the
 * meters. Uses only the root package's snapshots and {@code pressure}.
 */
@NullMarked
package io.github.backpressure.internal.adapter.actuate;

import org.jspecify.annotations.NullMarked;
