/**
 * Typed channels: the library moves the work, and the application says how it merges,
 * repeats and goes stale. Start at {@link io.github.backpressure.channel.Channels}. May
 * use {@code dispatch}.
 */
@NullMarked
package io.github.backpressure.channel;

import org.jspecify.annotations.NullMarked;
