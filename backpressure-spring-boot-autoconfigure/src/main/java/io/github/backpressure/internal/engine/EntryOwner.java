package io.github.backpressure.internal.engine;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.QueueSettings;

/**
 * What the engine asks of whoever fills a queue with a {@link ChannelEntry} for each
 * item.
 */
public interface EntryOwner {

	/**
	 * Returns whether the owner's threads {@link ChannelEntries#pull} in place of
	 * workers.
	 */
	boolean pulls();

	/**
	 * Vets a change of settings before it comes into force.
	 * @throws io.github.backpressure.InvalidSettingException if the owner cannot work
	 * with them
	 */
	void check(QueueSettings settings);

	/** Returns the owner's part of a snapshot. */
	ChannelSnapshot snapshot();

}
