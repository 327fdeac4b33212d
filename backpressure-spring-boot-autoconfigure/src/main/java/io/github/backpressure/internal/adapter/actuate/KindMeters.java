package io.github.backpressure.internal.adapter.actuate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;

import io.github.backpressure.KindSnapshot;
import io.github.backpressure.ManagedQueue;

/** The meters of each kind of task in one queue, which appear once a task has ended. */
final class KindMeters {

	private final ManagedQueue queue;

	private final MultiGauge peaks;

	private final MultiGauge unguarded;

	private volatile Map<String, KindSnapshot> kinds = Map.of();

	/** A task has ended since the last update. */
	private volatile boolean outdated = true;

	KindMeters(ManagedQueue queue, Tags tags, MeterRegistry registry) {
		this.queue = queue;
		this.peaks = MultiGauge.builder("backpressure.kind.peak")
			.description("The most heap that a task of the kind has held in the last hours")
			.baseUnit("bytes")
			.tags(tags)
			.register(registry);
		this.unguarded = MultiGauge.builder("backpressure.kind.unguarded")
			.description("The part of the kind's waiting that ends in no checkpoint")
			.tags(tags)
			.register(registry);
		queue.addTimingListener((waitNanos, runNanos) -> this.outdated = true);
	}

	void update() {
		if (this.outdated) {
			this.outdated = false;
			this.kinds = Objects.requireNonNull(this.queue.snapshot().admission()).kinds();
			register(this.peaks, KindSnapshot::peakBytes);
			register(this.unguarded, KindSnapshot::unguardedShare);
		}
	}

	private void register(MultiGauge gauge, ToDoubleFunction<KindSnapshot> value) {
		List<MultiGauge.Row<?>> rows = new ArrayList<>();
		for (String name : this.kinds.keySet()) {
			rows.add(MultiGauge.Row.of(Tags.of("kind", name), this, (meters) -> {
				KindSnapshot kind = meters.kinds.get(name);
				return (kind != null) ? value.applyAsDouble(kind) : Double.NaN;
			}));
		}
		gauge.register(rows);
	}

}
