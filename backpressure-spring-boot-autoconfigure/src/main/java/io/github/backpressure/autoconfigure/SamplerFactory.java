package io.github.backpressure.autoconfigure;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

import io.github.backpressure.autoconfigure.BackpressureProperties.Meter;
import io.github.backpressure.autoconfigure.BackpressureProperties.Monitors;
import io.github.backpressure.resource.ResourceMonitor;
import io.github.backpressure.resource.ResourceMonitors;
import io.github.backpressure.resource.ResourceSampler;

import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Builds the sampler with the application's monitors: files, gauges and beans, of which
 * the later wins.
 */
record SamplerFactory(ListableBeanFactory beanFactory, LateBeans lateBeans) {

	private static final String METER_REGISTRY = "io.micrometer.core.instrument.MeterRegistry";

	ResourceSampler create(BackpressureConfiguration configuration) {
		ResourceSampler.Builder builder = ResourceSampler.builder();
		Monitors monitors = configuration.properties().monitors();
		PropertyBinder binder = configuration.binder();
		monitors.files().forEach((file) -> builder.monitor(file, fileMonitor(file, monitors, binder)));
		monitors.meters()
			.forEach((resource, meter) -> builder.monitor(resource, gaugeMonitor(resource, meter, configuration)));
		for (String name : this.beanFactory.getBeanNamesForType(ResourceMonitor.class, true, false)) {
			builder.monitor(name, late(() -> this.beanFactory.getBean(name, ResourceMonitor.class)));
		}
		return builder.build();
	}

	private static ResourceMonitor fileMonitor(String file, Monitors monitors, PropertyBinder binder) {
		try {
			return ResourceMonitors.file(Path.of(file), monitors.fileMaxAge(), monitors.fileGracePeriod());
		}
		catch (IllegalArgumentException ex) {
			throw binder.invalid("cannot be used: " + ex.getMessage(), "monitors.files");
		}
	}

	private ResourceMonitor gaugeMonitor(String resource, Meter meter, BackpressureConfiguration configuration) {
		PropertyBinder binder = configuration.binder();
		String key = "monitors.meters[" + resource + "].gauge";
		if (!StringUtils.hasText(meter.gauge())) {
			throw binder.invalid("must name a gauge, such as hikaricp.connections.active", key);
		}
		return late(() -> {
			if (!hasMeterRegistry()) {
				configuration.reportMissing(
						binder.invalid("needs a MeterRegistry bean; add spring-boot-starter-actuator", key), null);
				return () -> Map.of(resource, Double.NaN);
			}
			return new GaugeMonitor(resource, meter, this.beanFactory);
		});
	}

	private boolean hasMeterRegistry() {
		ClassLoader classLoader = getClass().getClassLoader();
		return ClassUtils.isPresent(METER_REGISTRY, classLoader)
				&& BeanFactoryUtils.beanNamesForTypeIncludingAncestors(this.beanFactory,
						ClassUtils.resolveClassName(METER_REGISTRY, classLoader)).length > 0;
	}

	private ResourceMonitor late(Supplier<ResourceMonitor> source) {
		return new LateMonitor(this.lateBeans.of(Map::of, source));
	}

	private record LateMonitor(Supplier<ResourceMonitor> target) implements ResourceMonitor {

		@Override
		public Map<String, Double> loads() {
			return this.target.get().loads();
		}

		@Override
		public Set<String> resources() {
			return this.target.get().resources();
		}

	}

}
