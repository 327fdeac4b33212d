package io.github.backpressure.autoconfigure;

import java.time.Duration;
import java.util.StringJoiner;

import io.github.backpressure.Overflow;
import io.github.backpressure.QueueSettings;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of an executor or a channel, with inheritance applied.
 *
 * @param name the name of the queue
 * @param settings the transport settings
 * @param strategy the name of the strategy, or null for an elastic queue
 * @param propagateContext whether tasks see the caller's context
 */
record QueueDefinition(String name, QueueSettings settings, @Nullable String strategy, boolean propagateContext) {

	@Override
	public String toString() {
		QueueSettings settings = this.settings;
		StringJoiner text = new StringJoiner(", ", "'" + this.name + "': ", "");
		text.add("type=" + settings.type().label());
		text.add("capacity=" + settings.capacity());
		text.add("max-concurrency=" + settings.maxConcurrency());
		if (this.strategy != null) {
			text.add("min-concurrency=" + settings.minConcurrency());
			text.add("strategy=" + this.strategy);
			text.add("thresholds=" + settings.thresholds());
			text.add("observe-only=" + settings.observeOnly());
		}
		text.add("overflow=" + settings.overflow().label());
		if (settings.overflow() == Overflow.BLOCK) {
			text.add("block-timeout=" + format(settings.blockTimeout()));
		}
		text.add("order=" + settings.order().label());
		text.add("deadline=" + format(settings.deadline()));
		text.add("virtual-threads=" + settings.virtualThreads());
		text.add("propagate-context=" + this.propagateContext);
		text.add("shutdown=" + settings.shutdownMode().label() + " within " + format(settings.shutdownTimeout()));
		return text.toString();
	}

	private static String format(@Nullable Duration duration) {
		if (duration == null) {
			return "none";
		}
		return (duration.toMillisPart() == 0) ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
	}

}
