package io.github.backpressure.internal.engine;

import java.util.function.Consumer;
import java.util.function.Supplier;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.QueueSettings;

/**
 * What the engine needs of whoever fills a queue with a {@link ChannelEntry} for each
 * item.
 *
 * @param pulls whether the owner's threads {@link ChannelEntries#pull} in place of
 * workers
 * @param check throws if the owner cannot work with settings that are to come into force
 * @param snapshot gives the owner's part of a snapshot
 */
public record EntryOwner(boolean pulls, Consumer<QueueSettings> check, Supplier<ChannelSnapshot> snapshot) {
}
