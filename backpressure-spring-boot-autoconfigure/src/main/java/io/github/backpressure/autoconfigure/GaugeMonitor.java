package io.github.backpressure.autoconfigure;

import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import io.github.backpressure.resource.ResourceMonitor;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.StringUtils;

/**
 * Reads a resource from a Micrometer gauge, or a ratio of two. Where several gauges
 * match, as with two pools, the fullest counts.
 */
record GaugeMonitor(String resource, BackpressureProperties.Meter meter,
		MeterRegistry registry) implements ResourceMonitor {

	/** Looks the registry up here, so that the caller loads without Micrometer. */
	GaugeMonitor(String resource, BackpressureProperties.Meter meter, BeanFactory beanFactory) {
		this(resource, meter, beanFactory.getBean(MeterRegistry.class));
	}

	@Override
	public Set<String> resources() {
		return Set.of(this.resource);
	}

	/** Looks the gauges up each time: a pool registers them at its first connection. */
	@Override
	public Map<String, Double> loads() {
		return Map.of(this.resource,
				find(Objects.requireNonNull(this.meter.gauge())).stream()
					.mapToDouble(this::load)
					.filter(Double::isFinite)
					.max()
					.orElse(Double.NaN));
	}

	private double load(Gauge gauge) {
		String dividedBy = this.meter.dividedBy();
		if (!StringUtils.hasText(dividedBy)) {
			return gauge.value();
		}
		Collection<Gauge> divisors = find(dividedBy);
		return divisors.stream()
			.filter((divisor) -> divisors.size() == 1 || divisor.getId().getTags().equals(gauge.getId().getTags()))
			.mapToDouble((divisor) -> gauge.value() / divisor.value())
			.findFirst()
			.orElse(Double.NaN);
	}

	private Collection<Gauge> find(String name) {
		Search search = this.registry.find(name);
		this.meter.tags().forEach(search::tag);
		return search.gauges();
	}

}
