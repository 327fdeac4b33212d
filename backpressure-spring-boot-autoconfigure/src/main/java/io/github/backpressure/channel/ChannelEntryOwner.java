package io.github.backpressure.channel;

import io.github.backpressure.ChannelSnapshot;
import io.github.backpressure.Freshness;
import io.github.backpressure.InvalidSettingException;
import io.github.backpressure.Overflow;
import io.github.backpressure.QueueOrder;
import io.github.backpressure.QueueSettings;
import io.github.backpressure.internal.engine.EntryOwner;

/** Answers the engine's questions about a channel. */
record ChannelEntryOwner(boolean pulls, Freshness freshness, CompletionReporter<?, ?> reporter) implements EntryOwner {

	@Override
	public void check(QueueSettings settings) {
		requireSuitable(settings);
	}

	static void requireSuitable(QueueSettings settings) {
		if (settings.overflow() == Overflow.CALLER_RUNS) {
			throw new InvalidSettingException("overflow", "cannot be caller-runs on a channel, which has one "
					+ "consumer; use reject, block, drop-newest or drop-oldest");
		}
		if (settings.order() != QueueOrder.FIFO) {
			throw new InvalidSettingException("order",
					"must be fifo on a channel, whose items keep their position in the queue");
		}
	}

	@Override
	public ChannelSnapshot snapshot() {
		return this.reporter.snapshot(this.freshness);
	}

}
