package io.github.backpressure.autoconfigure;

import java.util.LinkedHashMap;
import java.util.Map;

import io.github.backpressure.QueueSettings;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of an executor or a channel, with inheritance applied.
 *
 * @param name the name of the queue
 * @param settings the transport settings
 * @param strategy the name of the strategy, or null for an elastic queue
 * @param propagateContext whether tasks see the caller's context
 * @param synchronous whether tasks run on the caller's thread
 * @param sharedRate whether the rates count across instances
 */
record QueueDefinition(String name, QueueSettings settings, @Nullable String strategy, boolean propagateContext,
		boolean synchronous, boolean sharedRate) {

	/** Returns the settings that cannot change while the queue exists, by key. */
	Map<String, Object> fixedSettings() {
		Map<String, Object> fixed = new LinkedHashMap<>();
		fixed.put("type", this.settings.type());
		fixed.put("order", this.settings.order());
		fixed.put("virtual-threads", this.settings.virtualThreads());
		fixed.put("strategy", String.valueOf(this.strategy));
		fixed.put("propagate-context", this.propagateContext);
		fixed.put("synchronous", this.synchronous);
		fixed.put("shared-rate", this.sharedRate);
		return fixed;
	}

	@Override
	public String toString() {
		return "'" + this.name + "': " + QueueSetting.describeAll(this.settings)
				+ ((this.strategy != null) ? ", strategy=" + this.strategy : "") + ", propagate-context="
				+ this.propagateContext + (this.synchronous ? ", synchronous=true" : "")
				+ (this.sharedRate ? ", shared-rate=true" : "");
	}

}
