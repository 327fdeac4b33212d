/**
 * The values that every other package speaks in: settings, outcomes, reasons, snapshots
 * and events. Uses only the JDK.
 */
@NullMarked
package io.github.backpressure;

import org.jspecify.annotations.NullMarked;
