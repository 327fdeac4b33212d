package io.github.backpressure.resource;

import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

import io.github.backpressure.internal.support.Loads;

/** Reports the time-weighted average of a monitor's loads. */
record SmoothingMonitor(ResourceMonitor delegate, Ewma average, LongSupplier clock) implements ResourceMonitor {

	@Override
	public synchronized Map<String, Double> loads() {
		return this.average.update(Loads.normalize(this.delegate.loads()), this.clock.getAsLong());
	}

	@Override
	public Set<String> resources() {
		return this.delegate.resources();
	}

}
