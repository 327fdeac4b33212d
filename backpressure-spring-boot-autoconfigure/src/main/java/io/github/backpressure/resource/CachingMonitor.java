package io.github.backpressure.resource;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.github.backpressure.internal.support.Loads;
import org.jspecify.annotations.Nullable;

/** Repeats a monitor's answer, or its failure, for a while. */
final class CachingMonitor implements ResourceMonitor {

	private final ResourceMonitor delegate;

	private final long periodNanos;

	private final LongSupplier clock;

	@GuardedBy("this")
	private @Nullable Supplier<Map<String, Double>> answer;

	@GuardedBy("this")
	private long answeredAt;

	CachingMonitor(ResourceMonitor delegate, Duration period, LongSupplier clock) {
		this.delegate = delegate;
		this.periodNanos = TimeUnit.NANOSECONDS.convert(period);
		this.clock = clock;
	}

	@Override
	public synchronized Map<String, Double> loads() {
		if (this.answer == null || this.clock.getAsLong() - this.answeredAt >= this.periodNanos) {
			this.answer = ask();
			this.answeredAt = this.clock.getAsLong();
		}
		return this.answer.get();
	}

	@Override
	public Set<String> resources() {
		return this.delegate.resources();
	}

	private Supplier<Map<String, Double>> ask() {
		try {
			Map<String, Double> loads = Collections.unmodifiableMap(Loads.normalize(this.delegate.loads()));
			return () -> loads;
		}
		catch (RuntimeException ex) {
			// A failing dependency must not be asked more often than a healthy one.
			return () -> {
				throw ex;
			};
		}
	}

}
