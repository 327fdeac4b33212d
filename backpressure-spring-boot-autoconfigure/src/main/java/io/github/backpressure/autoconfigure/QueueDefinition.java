package io.github.backpressure.autoconfigure;

import java.util.StringJoiner;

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
		StringJoiner text = new StringJoiner(", ", "'" + this.name + "': ", "");
		text.add("type=" + this.settings.type().label());
		QueueSetting.ALL.forEach((setting) -> text.add(setting.describe(this.settings)));
		if (this.strategy != null) {
			text.add("strategy=" + this.strategy).add("thresholds=" + this.settings.thresholds());
		}
		return text.add("propagate-context=" + this.propagateContext).toString();
	}

}
