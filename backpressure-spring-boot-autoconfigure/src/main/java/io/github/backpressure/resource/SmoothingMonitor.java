package io.github.backpressure.resource;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

import io.github.backpressure.internal.Loads;

/** Reports the time-weighted average of a monitor's loads. */
final class SmoothingMonitor implements ResourceMonitor {

	private final ResourceMonitor delegate;

	private final Ewma average;

	private final LongSupplier clock;

	SmoothingMonitor(ResourceMonitor delegate, Duration timeConstant, LongSupplier clock) {
		this.delegate = delegate;
		this.average = new Ewma(timeConstant);
		this.clock = clock;
	}

	@Override
	public synchronized Map<String, Double> loads() {
		return this.average.update(Loads.normalize(this.delegate.loads()), this.clock.getAsLong());
	}

	@Override
	public Set<String> resources() {
		return this.delegate.resources();
	}

}
