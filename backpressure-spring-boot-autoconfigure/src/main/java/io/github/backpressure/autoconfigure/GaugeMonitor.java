package io.github.backpressure.autoconfigure;

import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.backpressure.resource.ResourceMonitor;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.StringUtils;

/**
 * Reads a resource from a Micrometer gauge, or a ratio of two. Where several gauges
 * match, as with two pools, the fullest counts.
 */
final class GaugeMonitor implements ResourceMonitor {

	private final String resource;

	private final String gauge;

	private final @Nullable String dividedBy;

	private final Tags tags;

	private final MeterRegistry registry;

	GaugeMonitor(String resource, BackpressureProperties.Meter meter, BeanFactory beanFactory) {
		this.resource = resource;
		this.gauge = Objects.requireNonNull(meter.gauge());
		this.dividedBy = StringUtils.hasText(meter.dividedBy()) ? meter.dividedBy() : null;
		this.tags = Tags
			.of(meter.tags().entrySet().stream().map((tag) -> Tag.of(tag.getKey(), tag.getValue())).toList());
		this.registry = beanFactory.getBean(MeterRegistry.class);
	}

	@Override
	public Set<String> resources() {
		return Set.of(this.resource);
	}

	/** Looks the gauges up each time: a pool registers them at its first connection. */
	@Override
	public Map<String, Double> loads() {
		return Map.of(this.resource,
				find(this.gauge).stream().mapToDouble(this::load).filter(Double::isFinite).max().orElse(Double.NaN));
	}

	private double load(Gauge gauge) {
		if (this.dividedBy == null) {
			return gauge.value();
		}
		Collection<Gauge> divisors = find(this.dividedBy);
		return divisors.stream()
			.filter((divisor) -> divisors.size() == 1 || divisor.getId().getTags().equals(gauge.getId().getTags()))
			.mapToDouble((divisor) -> gauge.value() / divisor.value())
			.findFirst()
			.orElse(Double.NaN);
	}

	private Collection<Gauge> find(String name) {
		return this.registry.find(name).tags(this.tags).gauges();
	}

}
